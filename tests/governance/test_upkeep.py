"""Periodic and queued upkeep of what follows from claims' facts."""

from governance.actions import members
from governance.models import Claim, Event, Space
from governance.rules.access import OPERATOR
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, actions
from tests.jobs import run_jobs


def test_the_sweep_records_each_change_of_state_once_and_recomputing_repairs_drift(team, later):
    ageing = team.approved(REFUNDS, freshness={"mode": "time", "days": 3})
    deferred, fresh = team.mina.review(team.scout.propose(DEPLOYS), "defer"), team.approved(PARKING)
    later(days=8)
    run_jobs("state_changes")
    events = Event.objects.count()
    assert [actions(team.mina, claim)[-1] for claim in (ageing, deferred, fresh)] == [
        "went_stale",
        "returned",
        "approved",
    ]
    assert team.mina.history(ageing)[-1]["via"] == "worker"

    right = list(Claim.objects.order_by("id").values())
    Claim.objects.update(confidence=0.99, horizon_days=7, needs_review_at=None, settled_state="disputed")
    run_jobs("recompute_all", "recompute", "state_changes")
    assert (list(Claim.objects.order_by("id").values()), Event.objects.count()) == (right, events)


def test_a_change_that_bears_on_many_claims_is_finished_by_a_worker(team, monkeypatch):
    monkeypatch.setattr("governance.actions.derived.MOST_AT_ONCE", 2)
    monkeypatch.setattr("governance.actions.upkeep.RECOMPUTED_AT_ONCE", 2)
    for statement in (REFUNDS, DEPLOYS, PARKING):
        team.approved(statement)

    def figures():
        return set(Claim.objects.values_list("horizon_days", "confidence"))

    [(_, confidence)] = figures()
    team.set_policy(staleness_days=30)
    members.grant(
        members.Member(name="mina", kind="person", space="support", role="reviewer", weight=0), by=OPERATOR
    )
    assert figures() == {(90, confidence)}
    run_jobs("recompute")
    [(days, lower)] = figures()
    assert (days, lower < confidence, Space.objects.exclude(recompute_after=None).count()) == (30, True, 0)
