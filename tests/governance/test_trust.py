"""Endorsements, confidence, disputes and suspension."""

import pytest

from governance.actions import tokens
from governance.rules.access import OPERATOR
from tests.cast import Member, refused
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
    set_active,
)


def counts(claim):
    return claim["corroborations"], claim["contradictions"], claim["approvals"]


def test_confidence_follows_the_weights_in_grants(team):
    team.scribe.grant("contributor", weight=3)
    team.critic.grant("contributor", weight=0.5)
    claim = team.critic.endorse(team.scribe.endorse(team.approved(DEPLOYS), "corroborate"), "contradict")
    assert (counts(claim), claim["confidence"]) == ((1, 1, 1), pytest.approx(5 / 7))
    team.mina.grant("reviewer", weight=2)
    assert team.reader.read(claim)["confidence"] == pytest.approx(6 / 8)
    refused(team.scribe.try_endorse(claim, "corroborate", weight=9), 422, "validation_error")


def test_an_actor_has_one_position_however_many_tokens_and_calls(transactional_db, auto):
    claim = auto.scout.propose(DEPLOYS)
    replies = at_once(*[lambda: auto.scribe.endorse(claim, "corroborate")] * 5)
    auto.scribe.token = tokens.issue_token("scribe", "second", by=OPERATOR)
    replies.append(auto.scribe.endorse(claim, "corroborate"))
    assert {(counts(reply), reply["confidence"]) for reply in replies} == {((1, 0, 0), 2 / 3)}
    assert counts(auto.scribe.endorse(claim, "contradict")) == (0, 1, 0)
    assert counts(auto.scribe.endorse(claim, "withdraw")) == (0, 0, 0)


def test_only_a_live_claim_can_be_endorsed(team):
    for claim in (team.scout.propose(DEPLOYS), team.mina.review(team.approved(PARKING), "revoke")):
        refused(team.scout.try_endorse(claim, "corroborate"), 409, "conflict")


def test_no_number_of_corroborations_approves_a_claim_or_ends_its_dispute(auto, later):
    claim = auto.critic.endorse(auto.scout.propose(DEPLOYS), "contradict")
    later(days=1000)
    for number in range(20):
        claim = Member(f"fan{number}", "agent", "contributor").endorse(claim, "corroborate")
    assert (claim["state"], claim["verify_first"], claim["approved"]) == ("disputed", True, False)
    assert auto.critic.endorse(claim, "withdraw")["state"] == "provisional"


def test_an_objection_of_weight_zero_opens_nothing_and_names_no_rival(auto):
    claim, rival = auto.scout.propose(DEPLOYS), auto.critic.propose(PARKING)
    auto.critic.grant("contributor", weight=0)
    claim = auto.critic.endorse(claim, "contradict", rival=rival["id"])
    assert (claim["state"], claim["confidence"], claim["rivals"]) == ("provisional", 0.5, [])
    auto.critic.grant("contributor", weight=1)
    claim = auto.reader.read(claim)
    assert (claim["state"], claim["confidence"], claim["rivals"]) == ("disputed", 0.25, [rival["id"]])


def test_a_rival_must_be_visible_here_and_at_least_as_wide(team):
    claim = team.approved(DEPLOYS)
    for rival, code in [
        (team.critic.propose(PARKING, audience="agent"), "validation_error"),
        (claim, "validation_error"),
        (team.scribe.propose(PRINTER), "scope_error"),
        (team.outsider.propose(PRINTER), "scope_error"),
    ]:
        refused(team.critic.try_endorse(claim, "contradict", rival=rival["id"]), 422, code)


def test_an_objection_outlives_its_rival_unless_a_reviewer_ends_that(team):
    claim, withdrawn, rejected = (
        team.approved(DEPLOYS),
        team.critic.propose(PARKING),
        team.critic.propose(PRINTER),
    )
    assert team.critic.endorse(claim, "contradict", rival=withdrawn["id"])["rivals"] == [withdrawn["id"]]
    assert team.reader.read(claim)["rivals"] == []
    team.critic.retire(withdrawn)
    assert team.reader.read(claim)["state"] == "disputed"
    team.critic.endorse(claim, "contradict", rival=rejected["id"])
    team.mina.review(rejected, "reject")
    assert (team.reader.read(claim)["state"], actions(team.reader, claim)[-1]) == (
        "validated",
        "objection_closed",
    )


def test_accepting_a_named_conflict_disputes_both_claims(auto):
    old = auto.approved(REFUNDS)
    new = auto.scribe.propose(REFUNDS_REVISED, conflicts_with=[old["id"]])
    assert auto.reader.read(old)["state"] == "validated"
    new, old = auto.mina.approve(new), auto.reader.read(old)
    assert (old["rivals"], new["rivals"]) == ([new["id"]], [old["id"]])
    assert {(claim["state"], claim["confidence"]) for claim in (old, new)} == {("disputed", 2 / 5)}
    assert auto.scribe.endorse(old, "withdraw")["state"] == "disputed"
    auto.mina.review(old, "revoke")
    assert auto.reader.read(new)["state"] == "validated"


def test_after_an_uphold_the_same_agents_objections_are_shown_but_do_not_count(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict", "It took a month")
    assert resolved(team.reader) == "disputed"
    assert team.mina.review(claim, "uphold")["state"] == "validated"
    team.critic.endorse(claim, "withdraw")
    assert counts(team.critic.endorse(claim, "contradict", "It did")) == (0, 0, 1)
    assert resolved(team.reader) == "served"
    objections = [event for event in team.mina.history(claim) if event["action"] == "contradicted"]
    assert [(e["basis"], e.get("overruled")) for e in objections] == [
        ("It took a month", None),
        ("It did", True),
    ]
    assert team.scribe.endorse(claim, "contradict")["state"] == "disputed"


def test_superseding_a_disputed_claim_with_the_same_words_leaves_the_dispute_to_people(auto):
    claim = auto.critic.endorse(auto.scout.propose(DEPLOYS), "contradict")
    same = auto.scout.propose(DEPLOYS, supersedes=claim["id"])
    assert (causes(same), auto.reader.brief(DEPLOYS)["conflicts"]) == ({"revision"}, [claim["id"]])
    assert auto.mina.approve(same)["state"] == "corrected"
    assert (auto.reader.brief(DEPLOYS)["conflicts"], auto.reader.read(claim)["contradictions"]) == ([], 0)


def test_reconfirming_or_approving_a_disputed_claim_is_no_ruling(auto):
    claim = auto.mina.approve(auto.critic.endorse(auto.scout.propose(DEPLOYS), "contradict"))
    assert auto.raj.review(claim, "reconfirm")["state"] == "disputed"
    assert auto.raj.correct(claim, statement=PARKING)["contradictions"] == 0


def test_a_contradicted_claim_below_the_limit_is_still_in_conflicts(auto):
    claims = [auto.scout.propose(f"Pricing for tier {tier} is set each year.") for tier in "ABC"]
    auto.critic.endorse(claims[0], "contradict")
    briefing = auto.reader.brief("pricing", limit=1)
    assert briefing["conflicts"] == [claims[0]["id"]] != [item["id"] for item in briefing["items"]]


def test_a_rogue_agent_meets_the_cap_and_suspending_it_restores_everything(team):
    team.set_policy(max_objections_per_agent=2)
    claims = [team.approved(text, refs=[SOURCE]) for text in (REFUNDS, DEPLOYS, PARKING)]
    for claim in (claims[0], claims[1], claims[1]):
        team.critic.endorse(claim, "contradict", rival=claims[2]["id"])
    team.critic.endorse(claims[2], "corroborate")
    refused(team.critic.try_endorse(claims[2], "contradict"), 429, "rate_limited")
    assert team.critic.read(claims[2])["corroborations"] == 1
    team.critic.report_change(SOURCE)
    assert (resolved(team.reader), listed(team.reader, "validated")) == ("disputed", [])

    set_active(team.critic, False)
    refused(team.critic.get("/me"), 401, "unauthenticated")
    for before in claims:
        moving = {"staleness_seconds": 0, "etag": ""}
        assert team.mina.read(before) | moving == before | moving
    assert (resolved(team.reader), team.row(claims[0]).lane) == ("served", None)

    set_active(team.critic, True)
    assert [team.critic.read(claim)["state"] for claim in claims] == ["disputed", "disputed", "stale"]


def test_a_suspended_agents_provisional_claims_are_not_served_and_its_approved_ones_are(auto):
    provisional, approved = auto.scout.propose(DEPLOYS), auto.approved(REFUNDS)
    set_active(auto.scout, False)
    assert (auto.reader.briefed(DEPLOYS), listed(auto.reader)) == ([], [approved["id"]])
    assert auto.mina.briefed(DEPLOYS) == []
    assert listed(auto.mina) == [provisional["id"], approved["id"]]
    set_active(auto.scout, True)
    assert auto.reader.briefed(DEPLOYS) == [provisional["id"]]


def test_a_deactivated_persons_verdicts_stand(team):
    claim = team.raj.endorse(team.approved(DEPLOYS), "contradict")
    set_active(team.mina, False)
    set_active(team.raj, False)
    claim = team.scout.endorse(claim, "corroborate")
    assert (claim["approved"], counts(claim), claim["confidence"]) == (True, (0, 1, 1), 2 / 5)
