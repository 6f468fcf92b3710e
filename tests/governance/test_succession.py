"""Revision, retirement, revocation and correction."""

import pytest

from tests.cast import ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    PRINTER,
    REFUNDS,
    REFUNDS_REVISED,
    SOURCE,
    actions,
    at_once,
    causes,
    listed,
    resolved,
)


def test_a_plain_provisional_claim_is_revised_at_once(auto):
    old = auto.scout.propose(REFUNDS)
    new = auto.scout.propose(REFUNDS_REVISED, supersedes=old["id"])
    old = auto.reader.read(old)
    assert (old["state"], old["status"], old["superseded_by"]) == ("superseded", "accepted", new["id"])
    assert (new["state"], auto.reader.briefed("refunds")) == ("provisional", [new["id"]])
    refused(auto.scout.try_propose(PARKING, supersedes=old["id"]), 409, "conflict")
    assert ok(auto.scout.try_propose(REFUNDS_REVISED, supersedes=old["id"]), 200)["id"] == new["id"]


@pytest.mark.parametrize("fields", [{"topics": []}, {"scope": "support/elsewhere"}, {"audience": "agent"}])
def test_an_approved_claim_stays_live_until_people_accept_its_revision(auto, fields):
    old = auto.approved(REFUNDS, topics=["legal", "money"])
    new = auto.scout.propose(REFUNDS_REVISED, supersedes=old["id"], **fields)
    assert (new["topics"], causes(new)) == (["legal"], {"revision", "protected_topic"})
    assert auto.reader.briefed("refunds") == [old["id"]]
    assert auto.mina.approve(new)["state"] == "corrected"
    assert (auto.reader.read(old)["state"], auto.reader.read(old)["approved"]) == ("superseded", True)


def test_only_its_author_revises_or_retires_a_live_or_waiting_claim(team):
    live, waiting = team.approved(REFUNDS), team.scout.propose(DEPLOYS)
    for other in (team.scribe, team.mina):
        refused(other.try_retire(live), 403, "policy_error")
        for claim in (live, waiting):
            refused(other.try_propose(PARKING, supersedes=claim["id"]), 403, "policy_error")


@pytest.mark.parametrize("verdict", ["reject", "revoke"])
def test_anyone_may_try_again_on_what_was_rejected_by_people_and_people_decide(auto, verdict):
    old = auto.mina.review(auto.scout.propose(REFUNDS), verdict)
    new = auto.scribe.propose(PARKING, supersedes=old["id"])
    assert (new["author"], causes(new)) == ("scribe", {"revision"})
    assert auto.mina.approve(new)["approved"]


def test_a_revision_stays_in_its_space(team):
    team.scout.grant("contributor", "sales")
    old = team.approved(REFUNDS)
    refused(team.scout.try_propose(PARKING, scope="sales", supersedes=old["id"]), 422, "scope_error")
    refused(team.mina.try_correct(old, scope="sales"), 422, "scope_error")


def test_revising_ones_own_waiting_claim_withdraws_it(team):
    draft = team.scout.propose(REFUNDS)
    better = team.scout.propose(REFUNDS_REVISED, supersedes=draft["id"])
    assert (team.scout.read(draft)["state"], listed(team.mina, "proposed")) == ("retired", [better["id"]])


@pytest.mark.parametrize("steps", ["one", "through a draft", "through an edit"])
def test_a_revision_that_moves_needs_the_quorum_of_the_claim_it_replaces(team, steps):
    team.set_policy("support/strict", required_approvals=2)
    old = team.raj.approve(team.approved(REFUNDS, scope="support/strict"))
    new = team.scout.propose(REFUNDS_REVISED, supersedes=old["id"])
    if steps == "through a draft":
        new = team.scout.propose(PARKING, supersedes=new["id"])
    new = team.mina.correct(new, title="Edited") if steps == "through an edit" else team.mina.approve(new)
    assert (new["state"], team.scout.read(old)["state"]) == ("proposed", "validated")
    team.raj.approve(new)
    assert team.scout.read(old)["superseded_by"] == new["id"]


def test_approving_one_revision_rejects_the_other_as_outdated(team):
    old = team.approved(REFUNDS)
    first, second = (team.scout.propose(text, supersedes=old["id"]) for text in (PARKING, PRINTER))
    team.mina.approve(second)
    lost = team.scout.read(first)
    assert (lost["state"], actions(team.scout, first)[-1]) == ("rejected", "outdated")
    assert "Outdated" in lost["rejection_reason"]


def test_two_revisions_approved_at_the_same_instant_leave_one_successor(transactional_db, team):
    old = team.approved(REFUNDS)
    first, second = (team.scout.propose(text, supersedes=old["id"]) for text in (PARKING, PRINTER))
    replies = at_once(
        lambda: team.mina.try_review(first, "approve"), lambda: team.raj.try_review(second, "approve")
    )
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert listed(team.mina, "corrected") == [team.scout.read(old)["superseded_by"]]


def test_a_claim_points_to_the_successor_that_was_accepted(auto):
    old = auto.critic.endorse(auto.scout.propose(REFUNDS), "contradict")
    revision = auto.scout.propose(PARKING, supersedes=old["id"])
    auto.set_policy(mode="review", required_approvals=2)
    edit = auto.mina.correct(old, title="Edited")
    auto.raj.approve(auto.mina.approve(revision))
    assert (auto.mina.read(old)["superseded_by"], auto.mina.read(edit)["state"]) == (
        revision["id"],
        "rejected",
    )


def test_going_back_or_changing_one_letters_case_is_a_new_version(auto):
    ids = []
    for text in ("Copy it with cp -r", "Copy it with rsync", "Copy it with cp -r", "Copy it with cp -R"):
        ids.append(ok(auto.scout.try_propose(text, supersedes=ids[-1] if ids else None), 201)["id"])
    assert (listed(auto.reader, "superseded"), listed(auto.reader, "provisional")) == (ids[:3], ids[3:])


def test_retirement_is_immediate_for_a_waiting_or_undisputed_provisional_claim(auto):
    waiting = auto.scout.retire(auto.scout.propose(DEPLOYS, topics=["legal"]))
    provisional = auto.scout.retire(auto.scout.propose(PARKING))
    assert (waiting["state"], waiting["status"]) == ("retired", "rejected")
    assert (provisional["state"], provisional["status"]) == ("retired", "accepted")
    assert (auto.reader.briefed(PARKING), listed(auto.reader)) == ([], [provisional["id"]])
    refused(auto.scout.try_retire(provisional), 409, "conflict")


def test_retiring_an_approved_claim_is_a_request_that_a_reviewer_declines_or_grants(team):
    claim = team.scout.retire(team.approved(REFUNDS))
    assert (claim["state"], claim["retirement_requested"], resolved(team.reader)) == (
        "validated",
        True,
        "served",
    )
    assert not team.mina.review(claim, "uphold")["retirement_requested"]
    team.set_policy(required_approvals=3)
    claim = team.mina.review(team.scout.retire(claim), "revoke")
    assert (claim["state"], claim["approved"], claim["retirement_requested"]) == ("retired", True, False)
    assert resolved(team.reader) == "no_match"


def test_a_disputed_claim_cannot_be_retired_out_of_its_dispute(auto):
    claim = auto.scout.retire(auto.critic.endorse(auto.scout.propose(DEPLOYS), "contradict"))
    assert (claim["state"], claim["retirement_requested"]) == ("disputed", True)


def test_a_correction_keeps_the_author_and_the_rest_and_counts_as_an_approval(team):
    old = team.approved(REFUNDS, title="Refunds", refs=[SOURCE], key="refunds")
    new = ok(
        team.raj.try_correct(old, "The bank changed", statement=REFUNDS_REVISED, scope="support/eu"), 201
    )
    assert (new["author"], new["editor"], new["state"], new["approvals"]) == ("scout", "raj", "corrected", 1)
    assert all(new[name] == old[name] for name in ("title", "refs", "key", "provenance"))
    old = team.reader.read(old)
    assert (old["statement"], old["scope"], old["superseded_by"]) == (REFUNDS, "support", new["id"])
    for claim in (old, new):
        event = team.reader.history(claim)[-1]
        assert (event["actor"], event["basis"]) == ("raj", "The bank changed")
    assert (resolved(team.reader), resolved(team.reader, scope="support/eu")) == ("no_match", "served")


def test_a_correction_can_clear_a_field_and_change_the_audience(team):
    old = team.approved(REFUNDS, title="Refunds", audience="selected", shared_with=["scribe"])
    new = team.mina.correct(old, title=None, audience="scope")
    assert (new["title"], new["shared_with"], team.reader.briefed("refunds")) == (None, [], [new["id"]])


def test_a_correction_is_checked_like_a_proposal(team):
    old = team.approved(REFUNDS)
    for changes in ({}, {"statement": REFUNDS}, {"statement": None}, {"topics": "x"}, {"author": "raj"}):
        refused(team.mina.try_correct(old, **changes), 422, "validation_error")
    refused(team.mina.try_correct(old, "", title="Refunds"), 422, "validation_error")


def test_a_correction_waits_for_the_rest_of_its_quorum(team):
    old = team.approved(REFUNDS)
    team.set_policy(required_approvals=2)
    new = team.mina.correct(old, statement=REFUNDS_REVISED)
    assert (new["state"], team.reader.briefed("refunds")) == ("proposed", [old["id"]])
    team.raj.approve(new)
    assert team.reader.briefed("refunds") == [new["id"]]


def test_edit_and_approve_closes_the_original_and_points_to_its_successor(team):
    original = team.scout.propose(REFUNDS)
    edited = team.mina.correct(original, statement=REFUNDS_REVISED)
    original = team.scout.read(original)
    assert (original["state"], original["superseded_by"], edited["approved"]) == (
        "rejected",
        edited["id"],
        True,
    )
    assert original["id"] not in str([team.reader.read(edited), team.reader.history(edited)])
