"""A decision holds only for the state that it was made on."""

import pytest

from governance.actions import reviews
from governance.queries.etags import latest_event_number
from governance.rules.etags import Seen
from governance.rules.submissions import Review
from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, REFUNDS_REVISED, SOURCE


def changes(response):
    return refused(response, 409, "conflict")["errors"]["seen"]


def test_every_reply_has_the_same_etag_until_something_bears_on_a_decision(team, later):
    claim = team.scout.propose(REFUNDS)
    ok(team.mina.post(f"/claims/{claim['id']}/comments", {"text": "Which cards?"}))
    approved = team.raj.review(claim, "approve", seen=claim["etag"])
    team.scribe.endorse(claim, "corroborate")
    team.scribe.report_change(SOURCE)
    later(days=91)
    assert claim["etag"] != approved["etag"] == team.reader.read(claim)["etag"]


@pytest.mark.parametrize("verdict", ["approve", "reject", "defer"])
def test_a_verdict_is_refused_after_a_deferral_that_was_not_seen(team, verdict):
    team.set_policy(required_approvals=2)
    claim = team.mina.approve(team.scout.propose(REFUNDS))
    deferred = team.mina.review(claim, "defer", "Legal must check")
    reply = team.raj.try_review(claim, verdict, seen=claim["etag"])
    assert changes(reply) == ["mina deferred this claim (“Legal must check”)"]
    assert team.raj.read(claim)["etag"] == deferred["etag"]
    team.raj.review(claim, verdict, seen=deferred["etag"])


def test_a_long_reason_with_no_spaces_is_quoted_from_its_start(team):
    claim = team.scout.propose(REFUNDS)
    team.mina.review(claim, "defer", "请等法务确认" * 30)
    assert "请等法务确认" in changes(team.raj.try_review(claim, "approve", seen=claim["etag"]))[0]


def test_an_objection_that_was_not_seen_is_neither_overruled_nor_corrected_away(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict")
    team.scribe.endorse(claim, "contradict", "It took ten")
    team.critic.endorse(claim, "withdraw", "My slip")
    expected = [
        "scribe objected to this claim (“It took ten”)",
        "critic withdrew an objection to this claim (“My slip”)",
    ]
    assert changes(team.raj.try_review(claim, "uphold", seen=claim["etag"])) == expected
    assert changes(team.raj.try_correct(claim, statement=REFUNDS_REVISED, seen=claim["etag"])) == expected
    team.raj.correct(claim, statement=REFUNDS_REVISED, seen=team.raj.read(claim)["etag"])


def test_a_newer_change_report_is_not_cleared(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.scribe.report_change(SOURCE)
    seen = team.raj.read(claim)["etag"]
    team.critic.report_change(SOURCE)
    assert changes(team.raj.try_review(claim, "reconfirm", seen=seen)) == [
        "critic reported a change to a source of this claim"
    ]


@pytest.mark.parametrize("first", [0, 1])
def test_two_reviewers_cannot_each_revoke_one_of_two_rivals(team, first):
    rival = team.approved(PARKING)
    claim = team.critic.endorse(team.approved(DEPLOYS), "contradict", rival=rival["id"])
    sides = [claim, team.raj.read(rival)]
    team.mina.review(sides.pop(first), "revoke")
    reply = team.raj.try_review(sides[0], "revoke", seen=sides[0]["etag"])
    assert changes(reply)[-1].startswith("mina ")
    assert team.row(sides[0]).live


def test_a_revision_moves_with_what_it_replaces_and_a_dependant_with_its_premise(team):
    claim = team.approved(REFUNDS)
    revision = team.scout.propose(REFUNDS_REVISED, supersedes=claim["id"])
    dependant = team.scout.propose(DEPLOYS, depends_on=[claim["id"]])
    team.critic.endorse(claim, "contradict")
    assert "critic objected" in changes(team.raj.try_review(revision, "approve", seen=revision["etag"]))[0]
    assert team.raj.read(dependant)["etag"] == dependant["etag"]
    team.mina.review(claim, "revoke")
    assert "mina revoked" in changes(team.raj.try_review(dependant, "approve", seen=dependant["etag"]))[0]


def test_a_wrong_etag_is_refused_and_tells_nothing_to_one_who_may_not_decide(team):
    claim, other = team.scout.propose(REFUNDS), team.scout.propose(DEPLOYS)
    assert "not the etag" in changes(team.raj.try_review(claim, "approve", seen=other["etag"]))[0]
    refused(team.raj.try_review(claim, "approve", seen=7), 422, "validation_error")
    refused(team.scout.try_review(claim, "approve", seen=other["etag"]), 403, "policy_error")


def test_a_bulk_verdict_is_refused_for_what_others_changed_but_not_for_what_it_changed(team, monkeypatch):
    monkeypatch.setattr(reviews, "BATCH_SIZE", 1)
    premise = team.approved(REFUNDS)
    plain, disputed = (team.approved(text, depends_on=[premise["id"]]) for text in (DEPLOYS, PARKING))
    seen = Seen(as_of=latest_event_number(team.row(premise).space_id))
    team.critic.endorse(disputed, "contradict")
    ids = [claim["id"] for claim in (premise, plain, disputed)]
    result = reviews.review_many(ids, Review(verdict="revoke", basis="Wrong"), by=team.raj.caller, seen=seen)
    assert [claim.digest for claim in result.done] == ids[:2]
    assert "critic objected to this claim" in result.refused[disputed["id"]].detail
