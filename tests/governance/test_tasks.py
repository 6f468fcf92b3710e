"""The scheduled tasks, sent through the broker to a real Celery worker."""

from queue import Queue

import pytest
from celery.contrib.testing.worker import start_worker
from celery.signals import task_postrun
from django.db import connection

from governance import tasks
from governance.actions import members
from governance.models import Claim, Event, Space
from governance.rules.access import OPERATOR
from kbportal.celery import app
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, actions
from tests.installations import PATIENCE_SECONDS


@pytest.fixture
def run(transactional_db, team):
    finished = Queue()

    def note(task, state, **details):
        connection.close()
        finished.put((task.name, state))

    def run(task):
        assert task.name in app.conf.beat_schedule
        task.delay()
        while (result := finished.get(timeout=PATIENCE_SECONDS))[0] != task.name:
            pass
        assert result[1] == "SUCCESS"

    app.control.purge()
    task_postrun.connect(note)
    with start_worker(app, perform_ping_check=False, shutdown_timeout=PATIENCE_SECONDS):
        yield run
    task_postrun.disconnect(note)


def test_the_sweep_records_each_turn_once_and_recomputing_repairs_drift(team, run, later):
    ageing = team.approved(REFUNDS, freshness={"mode": "time", "days": 3})
    deferred, fresh = team.mina.review(team.scout.propose(DEPLOYS), "defer"), team.approved(PARKING)
    later(days=8)
    run(tasks.sweep_staleness)
    events = Event.objects.count()
    assert [actions(team.mina, claim)[-1] for claim in (ageing, deferred, fresh)] == [
        "went_stale",
        "returned",
        "approved",
    ]
    assert team.mina.history(ageing)[-1]["via"] == "worker"

    right = list(Claim.objects.order_by("id").values())
    Claim.objects.update(confidence=0.99, horizon_days=7, needs_review_at=None, settled_state="disputed")
    for task in (tasks.recompute_staleness, tasks.sweep_staleness):
        run(task)
    assert (list(Claim.objects.order_by("id").values()), Event.objects.count()) == (right, events)


def test_a_change_that_bears_on_many_claims_is_finished_by_a_worker(team, run, monkeypatch):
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
    run(tasks.recompute_owed)
    [(days, lower)] = figures()
    assert (days, lower < confidence, Space.objects.exclude(recompute_after=None).count()) == (30, True, 0)
