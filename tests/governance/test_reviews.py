"""Verdicts, quorum, self-approval, deferral and questions."""

import pytest
from django.db import OperationalError
from django.utils import timezone

from governance.actions import reviews
from governance.models import Actor, Approval
from governance.queries import workload
from governance.rules.submissions import Review
from tests.cast import Member, ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    PRINTER,
    REFUNDS,
    actions,
    at_once,
    listed,
    moment,
    notices,
    set_active,
)


def test_an_approval_makes_a_claim_live_and_names_who_gave_it(team):
    claim = team.approved(DEPLOYS)
    assert (claim["status"], claim["state"], claim["approved"]) == ("accepted", "validated", True)
    assert (claim["approvals"], claim["confidence"]) == (1, pytest.approx(2 / 3))
    assert claim["last_reviewed"] == claim["last_confirmed"]
    event = team.reader.history(claim)[-1]
    assert (event["action"], event["actor"], event["via"]) == ("approved", "mina", "api")


def test_every_verdict_but_approval_needs_a_basis_which_the_proposer_reads(team):
    waiting, live = team.scout.propose(DEPLOYS), team.critic.endorse(team.approved(PARKING), "contradict")
    for claim, verdicts in ((waiting, ["reject", "defer"]), (live, ["reconfirm", "uphold", "revoke"])):
        for verdict in verdicts:
            assert (
                "basis"
                in refused(team.mina.try_review(claim, verdict, " "), 422, "validation_error")["errors"]
            )
    team.mina.review(waiting, "reject", "It is Wednesdays")
    assert team.scout.read(waiting)["rejection_reason"] == "It is Wednesdays"
    assert team.scout.history(waiting)[-1]["basis"] == "It is Wednesdays"


def test_a_verdict_that_does_not_fit_the_state_is_a_conflict(auto):
    waiting, provisional = auto.scout.propose(DEPLOYS, topics=["legal"]), auto.scout.propose(PARKING)
    for claim, verdicts in [
        (waiting, ["reconfirm", "uphold", "revoke"]),
        (provisional, ["defer", "reconfirm", "uphold"]),
        (auto.approved(REFUNDS), ["approve", "reject", "defer", "uphold"]),
        (auto.mina.review(auto.scout.propose(PRINTER), "reject"), ["approve", "reject", "revoke"]),
    ]:
        for verdict in verdicts:
            refused(auto.raj.try_review(claim, verdict), 409, "conflict")


def test_approving_a_provisional_claim_validates_it_and_rejecting_takes_it_out(auto):
    kept, dropped = auto.scout.propose(DEPLOYS), auto.scout.propose(PARKING)
    assert auto.mina.approve(kept)["state"] == "validated"
    assert auto.mina.review(dropped, "reject")["status"] == "rejected"
    assert (auto.reader.briefed(PARKING), listed(auto.reader)) == ([], [kept["id"]])


def test_a_quorum_is_of_distinct_people_and_one_rejection_rejects(team):
    team.set_policy(required_approvals=2)
    claim, doomed = team.approved(DEPLOYS), team.approved(PARKING)
    assert (claim["state"], claim["approved"], claim["last_reviewed"]) == ("proposed", False, None)
    refused(team.mina.try_review(claim, "approve"), 409, "conflict")
    assert team.raj.approve(claim)["state"] == "validated"
    assert team.raj.review(doomed, "reject")["state"] == "rejected"


def test_half_a_quorum_leaves_a_provisional_claim_unapproved(auto):
    auto.set_policy(required_approvals=2)
    claim = auto.approved(DEPLOYS)
    assert (claim["state"], claim["approved"], claim["approvals"]) == ("provisional", False, 1)


def test_the_quorum_shrinks_to_those_who_are_eligible_and_the_record_says_so(team):
    team.set_policy(required_approvals=5)
    claim = team.ada.propose(DEPLOYS)
    team.mina.approve(claim)
    assert team.raj.approve(claim)["approved"]
    event = team.ada.history(claim)[-1]
    assert (event["approvals"], event["needed"], event["required"]) == (2, 2, 5)


@pytest.mark.parametrize("leaver", ["mina", "raj"])
def test_waiting_items_can_be_finished_after_one_of_two_reviewers_is_deactivated(team, leaver):
    team.set_policy(required_approvals=2)
    half, untouched = team.mina.approve(team.ada.propose(DEPLOYS)), team.ada.propose(PARKING)
    set_active(getattr(team, leaver), False)
    stayer = team.raj if leaver == "mina" else team.mina
    assert stayer.read(half)["state"] == "proposed"
    assert [stayer.approve(claim)["state"] for claim in (half, untouched)] == ["validated"] * 2


def test_nobody_vouches_for_their_own_claim_while_another_could(team):
    team.set_policy(self_approval=True)
    claim = team.mina.propose(DEPLOYS)
    refused(team.mina.try_review(claim, "approve"), 403, "policy_error")
    refused(team.mina.try_correct(claim, title="Mine"), 403, "policy_error")
    team.critic.endorse(team.raj.approve(claim), "contradict")
    for verdict in ("uphold", "reconfirm"):
        refused(team.mina.try_review(claim, verdict), 403, "policy_error")


def test_a_sole_reviewer_may_turn_on_self_approval_and_it_always_shows(team):
    sam = Member("sam", "person", "admin", space="sales")
    claim = sam.propose(DEPLOYS)
    assert "self_approval" in refused(sam.try_review(claim, "approve"), 403, "policy_error")["detail"]
    ok(sam.send("PATCH", "/policy?scope=sales", {"self_approval": True}))
    assert sam.approve(claim)["self_approved"]
    assert sam.history(claim)[-1]["self_approved"]
    assert sam.correct(claim, title="Deploys")["self_approved"]
    team.mina.grant("reviewer", "sales")
    assert [item["self_approved"] for item in team.outsider.brief(DEPLOYS)["items"]] == [True]
    refused(sam.try_review(sam.propose(PARKING), "approve"), 403, "policy_error")


def test_a_requested_reviewer_has_no_monopoly(team):
    assert team.approved(DEPLOYS, reviewer="raj")["approved"]


def test_a_deferred_claim_returns_by_itself_and_can_be_decided_meanwhile(team, later):
    claim, early = team.scout.propose(DEPLOYS), team.scout.propose(PARKING)
    refused(team.mina.try_review(claim, "defer", until=moment(days=-1)), 422, "validation_error")
    assert team.mina.review(claim, "defer", until=moment(days=2))["status"] == "pending"
    assert team.raj.approve(team.mina.review(early, "defer"))["state"] == "validated"
    assert (listed(team.mina, "deferred"), listed(team.mina, "proposed")) == ([claim["id"]], [])
    later(days=3)
    assert (listed(team.mina, "deferred"), listed(team.mina, "proposed")) == ([], [claim["id"]])
    assert team.scout.read(claim)["deferred_until"] is None


def test_a_question_and_its_answer_stay_between_the_author_and_the_reviewers(team):
    claim = team.scout.propose(DEPLOYS)
    path = f"/claims/{claim['id']}/comments"
    assert ok(team.mina.post(path, {"text": "Since when?"}), 201)["action"] == "asked"
    assert team.scout.inbox()["items"][0]["text"] == "Since when?"
    assert ok(team.scout.post(path, {"text": "Since May"}), 201)["action"] == "answered"
    refused(team.scribe.post(path, {"text": "Me too"}), 404, "not_found")
    team.mina.approve(claim)
    refused(team.scribe.post(path, {"text": "Me too"}), 403, "policy_error")
    assert actions(team.raj, claim) == ["proposed", "asked", "answered", "approved"]
    assert actions(team.scribe, claim) == ["proposed", "approved"]


def test_a_reviewer_can_ask_an_objector_to_clarify(team):
    claim = team.critic.endorse(team.approved(DEPLOYS), "contradict")
    path = f"/claims/{claim['id']}/comments"
    refused(team.mina.post(path, {"text": "Why?", "to": "scribe"}), 422, "validation_error")
    ok(team.mina.post(path, {"text": "Why?", "to": "critic"}))
    assert notices(team.critic) == [("question", claim["id"])]
    ok(team.critic.post(path, {"text": "I saw one on Friday"}))
    assert actions(team.critic, claim)[-2:] == ["asked", "answered"]


def test_approving_and_rejecting_at_the_same_instant_is_one_decision(transactional_db, team):
    for statement in (DEPLOYS, PARKING, PRINTER, REFUNDS):
        claim = team.scout.propose(statement)
        replies = at_once(
            lambda claim=claim: team.mina.try_review(claim, "approve"),
            lambda claim=claim: team.raj.try_review(claim, "reject"),
        )
        won, lost = sorted(replies, key=lambda reply: reply.status_code)
        _, decision = team.scout.history(claim)
        assert ok(won)["status"] == decision["status"] == team.scout.read(claim)["status"]
        assert f"{decision['actor']} {decision['action']} it" in refused(lost, 409, "conflict")["detail"]


def test_simultaneous_approvals_reach_a_quorum_once(transactional_db, team):
    team.set_policy(required_approvals=2)
    claim = team.scout.propose(DEPLOYS)
    replies = at_once(*(lambda p=p: p.try_review(claim, "approve") for p in (team.ada, team.mina, team.raj)))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 409]
    assert notices(team.scout) == [("decision", claim["id"])]


def test_a_failure_before_the_event_is_written_stores_nothing(transactional_db, team, monkeypatch):
    def disk_full(events):
        assert team.row(claim).approved
        raise OperationalError("database or disk is full")

    claim = team.scout.propose(DEPLOYS)
    with monkeypatch.context() as patch:
        patch.setattr("governance.actions.change.insert_rows", disk_full)
        failed = team.mina.try_review(claim, "approve")
    refused(failed, 503, "unavailable")
    assert failed["Retry-After"]
    assert (team.scout.read(claim)["state"], actions(team.scout, claim)) == ("proposed", ["proposed"])
    assert not Approval.objects.exists()
    assert team.mina.approve(claim)["approved"]


def test_a_bulk_decision_explains_what_it_refused_and_does_the_rest(team):
    own, decided = team.mina.propose(DEPLOYS), team.approved(PARKING)
    revisions = [team.scout.propose(text, supersedes=decided["id"]) for text in (REFUNDS, PRINTER)]
    ids = [claim["id"] for claim in (own, decided, *revisions)]
    result = reviews.review_many([*ids, "0" * 64], Review(verdict="approve"), by=team.mina.caller)
    assert [claim.digest for claim in result.done] == [ids[2]]
    assert {digest: refusal.code for digest, refusal in result.refused.items()} == {
        ids[0]: "policy_error",
        ids[1]: "conflict",
        ids[3]: "conflict",
        "0" * 64: "not_found",
    }


def test_a_reviewer_whose_sign_on_lapsed_leaves_the_quorum_after_a_month_but_not_for_a_holiday(team, later):
    team.set_policy(required_approvals=2)
    claim = team.mina.approve(team.ada.propose(DEPLOYS))
    Actor.objects.filter(name="raj").update(lapses_at=timezone.now())
    later(days=29)
    refused(team.mina.try_review(claim, "approve"), 409, "conflict")
    assert workload.counts(team.mina.caller, "support").queue == 0
    later(days=2)
    assert workload.counts(team.mina.caller, "support").queue == 1
    assert team.mina.approve(claim)["approved"]
