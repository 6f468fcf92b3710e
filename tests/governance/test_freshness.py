"""The four kinds of ageing, both clocks, changed sources and fallen premises."""

import pytest
from django.utils import timezone

from governance.queries.stale import StaleClaims
from tests.cast import ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    REFUND_QUESTION,
    REFUNDS,
    SOURCE,
    listed,
    moment,
    redact,
    resolved,
)

TIMELESS = {"mode": "not_applicable", "rationale": "It is arithmetic"}


def on_the_stale_list(team):
    return [group.cause for group in StaleClaims(team.mina.caller, "support", timezone.now()).groups()]


@pytest.mark.parametrize(
    ("freshness", "approved", "days"),
    [
        ({"mode": "time", "days": 10}, True, 10),
        ({"mode": "time", "days": 400}, True, 400),
        ({"mode": "unknown"}, True, 90),
        ({"mode": "time", "days": 10}, False, 10),
        ({"mode": "time", "days": 400}, False, 90),
        ({"mode": "event"}, False, 90),
        (TIMELESS, False, 90),
    ],
)
def test_a_claim_goes_stale_on_time_with_no_worker_and_stays_briefed(auto, later, freshness, approved, days):
    claim = (auto.approved if approved else auto.scout.propose)(REFUNDS, freshness=freshness, refs=[SOURCE])
    later(days=days, minutes=-10)
    assert listed(auto.reader, "stale") == []
    later(minutes=10)
    assert listed(auto.reader, "stale") == [claim["id"]]
    [item] = auto.reader.brief("refunds")["items"]
    assert (item["state"], item["verify_first"], item["suspect"]) == ("stale", True, False)
    assert item["staleness_seconds"] == pytest.approx(days * 86_400, abs=600)
    share = 1 if approved else 0.5
    assert item["score"] == pytest.approx(item["relevance"] * item["confidence"] * share / 2, rel=0.001)


@pytest.mark.parametrize("freshness", [{"mode": "event"}, TIMELESS])
def test_an_approved_claim_may_not_age_at_all_but_a_change_still_reaches_it(team, later, freshness):
    claim = team.approved(REFUNDS, freshness=freshness, refs=["event:release/2.0"])
    later(days=5000)
    assert (team.reader.read(claim)["state"], resolved(team.reader)) == ("validated", "served")
    team.scout.report_change("event:release/2.0")
    assert (team.reader.read(claim)["state"], resolved(team.reader)) == ("stale", "stale")


def test_past_its_own_rule_an_article_waits_for_a_person_whatever_agents_say(team, later):
    claim = team.approved(REFUNDS, freshness={"mode": "time", "days": 10})
    later(days=11)
    corroborated = team.scribe.endorse(claim, "corroborate")
    assert (corroborated["state"], corroborated["last_reviewed"]) == ("validated", claim["last_reviewed"])
    assert (resolved(team.reader), on_the_stale_list(team)) == ("stale", ["overdue"])
    team.raj.review(claim, "reconfirm")
    assert (resolved(team.reader), on_the_stale_list(team)) == ("served", ["soon"])


def test_an_article_that_is_merely_old_is_served_as_overdue(team, later):
    team.approved(REFUNDS)
    later(days=365)
    assert "\noverdue: true\n" in team.reader.resolve(REFUND_QUESTION).text
    assert on_the_stale_list(team) == ["overdue"]


def test_neither_its_author_nor_an_agent_of_weight_zero_refreshes_a_claim(auto):
    auto.critic.grant("contributor", weight=0)
    old, doubted = (
        auto.scout.propose(DEPLOYS, observed_at=moment(days=-100)),
        auto.scout.propose(REFUNDS, refs=[SOURCE]),
    )
    auto.scribe.report_change(SOURCE)
    for agent in (auto.scout, auto.critic):
        for claim in (old, doubted):
            after = agent.endorse(claim, "corroborate")
            assert (after["state"], after["suspect"], after["confidence"]) == ("stale", claim is doubted, 0.5)
            assert auto.reader.history(claim)[-1]["actor"] == agent.name


def test_a_corroboration_keeps_a_claim_fresh_only_while_it_stands(auto):
    claim = auto.scout.propose(DEPLOYS, observed_at=moment(days=-100))
    assert auto.scribe.endorse(claim, "corroborate")["state"] == "provisional"
    assert auto.scribe.endorse(claim, "contradict")["last_confirmed"] == claim["last_confirmed"]
    assert auto.mina.review(claim, "uphold")["state"] == "stale"


def test_a_change_reaches_every_segment_of_one_space_by_the_exact_uri(team):
    team.scribe.grant("contributor", "sales")
    here, there = (team.approved(REFUNDS, refs=[SOURCE], scope=f"support/{name}") for name in ("eu", "us"))
    near = team.approved(DEPLOYS, refs=[f"{SOURCE}/", SOURCE.upper()])
    hidden = team.scout.propose(PARKING, refs=[SOURCE], audience="agent")
    foreign = team.scribe.propose(PARKING, refs=[SOURCE], scope="sales", audience="agent")
    assert team.scribe.report_change(SOURCE, scope="support/eu") == [here["id"], there["id"]]
    assert [team.mina.read(claim)["suspect"] for claim in (here, there, hidden, near)] == [
        True,
        True,
        True,
        False,
    ]
    assert not team.scribe.read(foreign)["suspect"]


def test_a_change_older_than_the_last_confirmation_casts_no_doubt(auto):
    claim = auto.scout.propose(REFUNDS, refs=[SOURCE])
    body = {"scope": "support", "uris": [SOURCE, "doc:other"], "changed_at": moment(days=-1)}
    assert ok(auto.scribe.post("/invalidations", body)) == {"affected": []}
    assert not auto.reader.read(claim)["suspect"]
    assert auto.scout.propose(DEPLOYS, refs=[SOURCE], observed_at=moment(days=-2))["suspect"]


def test_a_report_cannot_be_taken_back_by_dating_it_earlier(team):
    team.approved(REFUNDS, refs=[SOURCE])
    team.scribe.report_change(SOURCE)
    team.scribe.report_change(SOURCE, changed_at=moment(days=-9))
    assert resolved(team.reader) == "stale"


def test_a_future_change_is_refused_and_clock_skew_counts_as_now(auto):
    claim = auto.scout.propose(REFUNDS, refs=[SOURCE])
    for span in ({"days": 3650}, {"minutes": 6}):
        body = {"scope": "support", "uri": SOURCE, "changed_at": moment(**span)}
        refused(auto.scribe.post("/invalidations", body), 422, "validation_error")
    assert auto.scribe.report_change(SOURCE, changed_at=moment(minutes=4)) == [claim["id"]]
    assert not auto.critic.endorse(claim, "corroborate")["suspect"]


def test_a_report_of_weight_zero_casts_no_doubt(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.critic.grant("contributor", weight=0)
    assert (team.critic.report_change(SOURCE), team.reader.read(claim)["suspect"]) == ([], False)


def test_an_agent_clears_a_changed_source_in_briefings_while_the_resolver_waits_for_a_person(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.critic.report_change(SOURCE)
    team.scribe.endorse(claim, "corroborate")
    assert [item["verify_first"] for item in team.reader.brief("refunds")["items"]] == [False]
    assert (resolved(team.reader), on_the_stale_list(team)) == ("stale", ["source"])
    team.mina.review(claim, "reconfirm")
    assert (resolved(team.reader), on_the_stale_list(team)) == ("served", [])


FALLS = {
    "retired": lambda team, premise: team.scout.retire(premise),
    "revised": lambda team, premise: team.scout.propose(PARKING, supersedes=premise["id"]),
    "rejected": lambda team, premise: team.mina.review(premise, "reject"),
    "revoked": lambda team, premise: team.mina.review(premise, "revoke"),
    "corrected": lambda team, premise: team.mina.correct(premise, statement=PARKING),
    "redacted": lambda team, premise: redact(team.ada, premise),
    "requeued": lambda team, premise: team.set_policy(mode="review"),
}


@pytest.mark.parametrize("fall", FALLS)
def test_however_a_premise_falls_its_dependants_turn_suspect_and_it_is_recalled(auto, fall):
    premise = auto.scout.propose(DEPLOYS)
    dependant = auto.approved(REFUNDS, depends_on=[premise["id"]])
    FALLS[fall](auto, premise)
    assert [(n["kind"], n["claim_id"]) for n in auto.reader.inbox()["items"]] == [("recall", premise["id"])]
    assert auto.reader.read(dependant)["suspect"]
    assert not auto.scribe.endorse(dependant, "corroborate")["suspect"]
    assert (resolved(auto.reader), on_the_stale_list(auto)) == ("stale", ["premise"])


def test_changes_and_reviews_count_in_the_order_they_were_made_when_the_clock_is_put_back(team, later):
    premise = team.approved(DEPLOYS)
    sourced, dependant = (
        team.approved(REFUNDS, refs=[SOURCE]),
        team.approved(PARKING, depends_on=[premise["id"]]),
    )

    def states():
        return [team.mina.read(claim)["state"] for claim in (sourced, dependant)]

    later(hours=-5)
    assert team.scribe.report_change(SOURCE) == [sourced["id"]]
    team.mina.review(premise, "revoke")
    assert states() == ["stale", "stale"]
    later(hours=-5)
    for claim in (sourced, dependant):
        team.mina.review(claim, "reconfirm")
    assert states() == ["validated", "validated"]
    assert team.scribe.report_change(SOURCE) == [sourced["id"]]
