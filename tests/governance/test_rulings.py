"""Replace, update the article, same as, and conflicts."""

import pytest

from governance.models import Claim, Endorsement
from governance.queries.details import ClaimDetails
from governance.queries.figures import Record
from governance.queries.verification import faults
from tests.cast import ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    REFUND_QUESTION,
    REFUNDS,
    REFUNDS_REVISED,
    SOURCE,
    actions,
    notices,
    redact,
)

REWORDED = "We pay a refund back to the original card in 5 working days."
ARTICLE = f"{PARKING} {REFUNDS} {DEPLOYS}"
UPDATED = ARTICLE.replace(REFUNDS, REFUNDS_REVISED)


def record_of(team, claim):
    return ClaimDetails(team.mina.caller, team.row(claim)).record


def test_replace_approves_one_and_recalls_the_other(team):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED)
    assert team.mina.review(new, "replace", "", other=old["id"])["approved"]
    ended = team.reader.read(old)
    assert (ended["state"], ended["superseded_by"]) == ("superseded", new["id"])
    assert notices(team.reader) == [("recall", old["id"])]
    assert team.reader.briefed(REFUND_QUESTION) == [new["id"]]
    assert team.mina.history(new)[-1]["other"] == old["id"]


@pytest.mark.parametrize("key", [None, "own-key"])
def test_the_reason_for_a_replacement_is_in_the_recall_until_the_proposal_is_redacted(team, key):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED, key=key)
    team.mina.review(new, "replace", "The bank got slower", other=old["id"])
    assert team.reader.inbox()["items"][0]["reason"] == "The bank got slower"
    ok(
        team.ada.post(
            f"/claims/{new['id']}/redaction", {"reason": "Private", "keep": [] if key else [old["id"]]}
        )
    )
    assert "slower" not in str([team.mina.history(old), team.reader.inbox()])


def test_a_proposal_that_names_the_conflict_replaces_without_a_dispute(team):
    old = team.approved(REFUNDS)
    new = team.scribe.propose(REFUNDS_REVISED, conflicts_with=[old["id"]])
    assert team.mina.review(new, "replace", other=old["id"])["state"] == "validated"


def test_replace_takes_a_provisional_claim_or_a_revision_and_outdates_the_others_revisions(auto):
    old = auto.approved(REFUNDS)
    revision = auto.scout.propose(REWORDED, supersedes=old["id"])
    first = auto.scribe.propose(PARKING)
    second = auto.scribe.propose(DEPLOYS, supersedes=first["id"], epistemic_status="inferred")
    auto.mina.review(second, "replace", other=old["id"])
    assert [auto.mina.read(c)["state"] for c in (old, revision, first)] == [
        "superseded",
        "rejected",
        "superseded",
    ]
    provisional = auto.critic.propose("Lunch is at noon.")
    auto.mina.review(provisional, "replace", other=second["id"])
    assert [claim.digest for claim in Claim.objects.filter(live=True)] == [provisional["id"]]


@pytest.mark.parametrize(
    "narrower",
    [
        {"scope": "support/eu"},
        {"audience": "selected", "shared_with": ["scout"]},
        {"sensitivity": "sensitive"},
    ],
)
def test_a_replacement_must_cover_what_it_ends(team, narrower):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED, **narrower)
    assert (
        "other"
        in refused(team.mina.try_review(new, "replace", other=old["id"]), 422, "validation_error")["errors"]
    )


def test_replace_meets_both_policies_and_all_approvers_name_the_same_claim(team):
    old, another = team.approved(REFUNDS, scope="support/eu"), team.approved(PARKING)
    team.set_policy("support/eu", required_approvals=2)
    new = team.scribe.propose(REFUNDS_REVISED)
    assert team.mina.review(new, "replace", other=old["id"])["state"] == "proposed"
    refused(team.mina.try_review(new, "replace", other=old["id"]), 409, "conflict")
    refused(team.raj.try_review(new, "approve"), 409, "conflict")
    refused(team.raj.try_review(new, "replace", other=another["id"]), 409, "conflict")
    assert team.reader.read(old)["state"] == "validated"
    team.raj.review(new, "replace", other=old["id"])
    assert team.reader.read(old)["state"] == "superseded"


def test_a_plain_approval_does_not_count_towards_replacing(team):
    old = team.approved(REFUNDS)
    team.set_policy(required_approvals=2)
    new = team.mina.approve(team.scribe.propose(REFUNDS_REVISED))
    assert team.raj.review(new, "replace", other=old["id"])["approvals"] == 1
    assert team.mina.review(new, "replace", other=old["id"])["approved"]


def test_once_the_other_has_gone_the_proposal_is_approved_afresh(team):
    old = team.approved(REFUNDS)
    team.set_policy(required_approvals=2)
    new = team.mina.review(team.scribe.propose(REFUNDS_REVISED), "replace", other=old["id"])
    team.ada.review(old, "revoke")
    assert not team.raj.approve(new)["approved"]
    assert team.mina.approve(new)["approved"]


@pytest.mark.parametrize("verdict", ["replace", "same_as", "conflicts"])
def test_a_ruling_needs_a_reviewer_and_another_live_claim_as_it_was_seen(team, verdict):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED)
    team.mina.grant("reviewer", "sales")
    abroad, waiting = team.outsider.propose(REFUNDS), team.critic.propose(PARKING)
    refused(team.scribe.try_review(new, verdict, other=old["id"]), 403, "policy_error")
    refused(team.mina.try_review(new, verdict), 422, "validation_error")
    refused(team.mina.try_review(new, verdict, other=new["id"]), 422, "validation_error")
    refused(team.mina.try_review(new, verdict, other=waiting["id"]), 409, "conflict")
    assert team.mina.try_review(new, verdict, other=abroad["id"]).json()["code"] == "scope_error"
    team.critic.endorse(old, "contradict")
    refused(team.mina.try_review(new, verdict, other=old["id"], other_seen=old["etag"]), 409, "conflict")
    assert team.scribe.read(new)["state"] == "proposed"


def test_nobody_replaces_or_merges_with_their_own_proposal(team):
    old, own = team.approved(REFUNDS), team.raj.propose(REFUNDS_REVISED)
    refused(team.raj.try_review(own, "replace", other=old["id"]), 403, "policy_error")
    refused(team.raj.try_correct(old, statement=UPDATED, merges=own["id"]), 403, "policy_error")


def test_a_merge_closes_the_proposal_to_its_credit_once_the_correction_is_accepted(team):
    article, new = team.approved(ARTICLE), team.scribe.propose(REFUNDS_REVISED)
    team.set_policy(required_approvals=2)
    first = team.mina.correct(article, statement=UPDATED, merges=new["id"])
    second = team.raj.correct(first, title="Office notes")
    assert team.scribe.read(new)["state"] == "proposed"
    team.mina.approve(second)
    merged = team.scribe.read(new)
    assert (merged["state"], merged["closed_as"], merged["superseded_by"]) == (
        "superseded",
        "merged",
        second["id"],
    )
    assert record_of(team, new) == Record(approved=1)
    assert ("decision", new["id"]) in notices(team.scribe)
    assert team.reader.get(f"/claims/{new['id']}").status_code == 404


@pytest.mark.parametrize(
    "private", [{"sensitivity": "sensitive"}, {"audience": "selected", "shared_with": ["mina"]}]
)
def test_a_merge_takes_no_words_to_more_readers(team, private):
    article, new = team.approved(ARTICLE), team.scribe.propose(REFUNDS_REVISED, **private)
    refused(team.mina.try_correct(article, statement=UPDATED, merges=new["id"]), 422, "validation_error")


@pytest.mark.parametrize("first", [0, 1])
def test_redaction_follows_a_merge_either_way(team, first):
    article, new = team.approved(ARTICLE), team.scribe.propose(REFUNDS_REVISED)
    both = [new, team.mina.correct(article, statement=UPDATED, merges=new["id"])]
    redact(team.ada, both[first])
    # The article shares the correction's text, as its earlier version. It never held the proposal's.
    assert [team.ada.read(claim)["redacted"] for claim in (*both, article)] == [True, True, first == 1]


def test_redaction_follows_merged_words_into_the_articles_later_versions(team):
    article, new = team.approved(ARTICLE), team.scribe.propose(REFUNDS_REVISED)
    merged = team.mina.correct(article, statement=UPDATED, merges=new["id"])
    kept_on = team.mina.correct(merged, statement=UPDATED.replace(PARKING, ""))
    taken_out = team.mina.correct(kept_on, statement=DEPLOYS)
    reply = redact(team.ada, new)
    assert set(reply["also_redacted"]) == {merged["id"], kept_on["id"]}
    assert reply["versions_kept"] == [taken_out["id"]]


@pytest.mark.parametrize("by", ["scout", "scribe"])
def test_redaction_follows_the_proposals_that_were_closed_as_saying_the_same(team, by):
    old, repeat = team.approved(REFUNDS), getattr(team, by).propose(REWORDED)
    team.mina.review(repeat, "same_as", "", other=old["id"])
    assert redact(team.ada, old)["also_redacted"] == [repeat["id"]]


def test_redaction_follows_the_proposals_that_wait_in_the_same_row(team):
    first, *others = (team.scribe.propose(text) for text in (REFUNDS, REWORDED, f"Note: {REFUNDS}"))
    Claim.objects.update(duplicate_group=team.row(first).id)
    reply = team.ada.post(
        f"/claims/{first['id']}/redaction", {"reason": "Private", "keep": [others[1]["id"]]}
    )
    assert (ok(reply)["also_redacted"], ok(reply)["versions_kept"]) == ([others[0]["id"]], [others[1]["id"]])


def test_same_as_is_a_corroboration_from_when_it_was_proposed(team, later):
    old = team.approved(REFUNDS, refs=[SOURCE])
    later(days=1)
    repeat = team.scribe.propose(REWORDED)
    later(days=1)
    team.critic.report_change(SOURCE)
    closed = team.mina.review(repeat, "same_as", "", other=old["id"])
    assert (closed["closed_as"], closed["superseded_by"], closed["rejection_reason"]) == (
        "duplicate",
        old["id"],
        None,
    )
    kept = team.reader.read(old)
    assert (kept["corroborations"], kept["last_confirmed"], kept["suspect"]) == (
        1,
        repeat["created_at"],
        True,
    )
    assert record_of(team, repeat) == Record()


def test_same_as_closes_no_objection(team):
    old = team.approved(REFUNDS)
    team.scribe.endorse(old, "contradict")
    team.mina.review(team.scribe.propose(REWORDED), "same_as", other=old["id"])
    kept = team.reader.read(old)
    assert (kept["state"], kept["corroborations"]) == ("disputed", 0)


def test_a_claim_for_everyone_is_no_duplicate_of_a_private_note(team):
    note, new = team.scout.propose(REFUNDS, audience="agent"), team.scribe.propose(REWORDED)
    refused(team.mina.try_review(new, "same_as", other=note["id"]), 422, "validation_error")


def test_conflicts_opens_the_reviewers_dispute_without_the_proposals_words(team):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED)
    assert team.raj.review(new, "conflicts", "", other=old["id"])["closed_as"] == "conflict"
    assert team.reader.read(old)["state"] == "disputed"
    objection = team.mina.history(old)[-1]
    assert (objection["action"], objection["actor"], objection["proposal"]) == (
        "contradicted",
        "raj",
        new["id"],
    )
    assert new["id"] not in str(team.reader.history(old)) and "ten working" not in str(
        team.reader.history(old)
    )
    assert actions(team.scribe, new) == ["proposed", "closed_as_conflict"]


def test_redacting_the_proposal_erases_what_the_objection_said_of_it(team):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED)
    team.raj.review(new, "conflicts", "It says ten days", other=old["id"])
    redact(team.ada, new)
    assert "ten days" not in str(team.ada.history(old)) and Endorsement.objects.get().basis == ""


@pytest.mark.parametrize("edit", [{"closed_as": "merged"}, {"replaces_id": "old"}, {"merges_id": "old"}])
def test_verify_finds_a_ruling_made_by_hand(team, edit):
    old, new = team.row(team.approved(REFUNDS)), team.row(team.scribe.propose(REFUNDS_REVISED))
    row = Claim.objects.filter(id=new.id)
    row.update(**{name: old.id if value == "old" else value for name, value in edit.items()})
    assert "has a ruling that was edited" in next(faults(new.space_id))
    row.update(**{name: getattr(new, name) for name in edit})
