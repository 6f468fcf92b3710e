"""Policy versions, inheritance, tightening and loosening."""

from governance.models import PolicyVersion
from tests.cast import REQUIRED, ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    PRINTER,
    REFUNDS,
    actions,
    causes,
    moment,
    notices,
)


def policy(team, scope="support"):
    return ok(team.reader.get(f"/policy?scope={scope}"))


def topics(values):
    return {topic["name"]: topic["triggers"] for topic in values["protected_topics"]}


def test_the_defaults_are_the_safe_ones(team):
    values = policy(team)
    assert list(topics(values)) == ["security", "privacy", "legal"]
    assert {**values, "protected_topics": None} == {
        "scope": "support",
        "version": 0,
        "mode": "review",
        "required_approvals": 1,
        "self_approval": False,
        "protected_topics": None,
        "required_fields": list(REQUIRED),
        "low_stakes": False,
        "staleness_days": 90,
        "max_pending_per_agent": 200,
        "max_objections_per_agent": 25,
        "max_notes_per_agent": 1000,
        "max_daily_mib_per_agent": 200,
        "k": 4,
        "min_score": 0.35,
        "keep_questions_days": 0,
    }


def test_changing_one_value_keeps_the_others_and_saves_a_version(team):
    before = team.set_policy(required_approvals=2, protected_topics=["security", "pricing"])
    assert team.set_policy(min_score=0.5) == {**before, "min_score": 0.5, "version": 2} == policy(team)
    assert (
        list(PolicyVersion.objects.order_by("number").values_list("author__name", flat=True)) == ["ada"] * 2
    )


def test_a_value_out_of_range_is_refused(team):
    for body in [
        *('{"staleness_days": 0}', '{"min_score": 2}', '{"min_score": NaN}', '{"min_score": "0.5"}'),
        *('{"required_approvals": 0}', '{"k": true}', '{"mode": "off"}', '{"protected_topics": "legal"}'),
        *('{"required_fields": ["title"]}', '{"quorum": 2}'),
    ]:
        refused(team.ada.send("PATCH", "/policy?scope=support", body), 422, "validation_error")
    assert policy(team)["version"] == 0


def test_a_segment_inherits_what_it_does_not_set_and_null_restores_that(team):
    team.set_policy("support/eu", k=8)
    team.set_policy(k=2, staleness_days=30)
    assert (policy(team, "support/eu")["k"], policy(team, "support/eu")["staleness_days"]) == (8, 30)
    assert team.set_policy("support/eu", k=None)["k"] == 2
    assert team.set_policy(k=None)["k"] == 4


def test_a_topic_given_by_name_keeps_its_trigger_words(auto):
    security = topics(policy(auto))["security"]
    auto.set_policy(protected_topics=[{"name": "Pricing", "triggers": ["Discount"]}])
    assert auto.scout.propose("rotate credentials weekly")["state"] == "provisional"
    assert causes(auto.scout.propose("Students get discounts.")) == {"protected_topic"}
    saved = auto.set_policy(protected_topics=["pricing", "security"])
    assert topics(saved) == {"pricing": ["discount"], "security": security}


def test_a_segments_topics_add_to_the_spaces_and_guard_space_wide_claims(auto):
    saved = auto.set_policy("support/eu", protected_topics=["vat"])
    assert list(topics(saved)) == ["security", "privacy", "legal", "vat"]
    scopes = ("support/eu", "support", "support/us")
    states = [auto.scout.propose("VAT is shown on invoices.", scope=scope)["state"] for scope in scopes]
    assert states == ["proposed", "proposed", "provisional"]


def test_required_fields_follow_the_mode_until_they_are_set(auto):
    assert policy(auto)["required_fields"] == []
    assert auto.set_policy("support/eu", mode="review")["required_fields"] == list(REQUIRED)
    auto.set_policy(required_fields=["limitations"])
    problem = refused(
        auto.scout.post("/claims", {"scope": "support", "statement": "x"}), 422, "validation_error"
    )
    assert list(problem["errors"]) == ["limitations"]


def test_a_segment_in_review_mode_is_not_briefed_on_unapproved_space_wide_claims(auto):
    claim = auto.scout.propose(DEPLOYS)
    auto.set_policy("support/eu", mode="review")
    assert auto.scout.briefed(DEPLOYS, scope="support/eu") == []
    assert auto.scout.briefed(DEPLOYS, scope="support/us") == [claim["id"]]
    auto.mina.approve(claim)
    assert auto.scout.briefed(DEPLOYS, scope="support/eu") == [claim["id"]]


def test_review_mode_queues_the_provisional_claims_that_it_would_have_held(auto):
    auto.set_policy("support/lab", mode="auto")
    held, approved = auto.scout.propose(DEPLOYS), auto.approved(REFUNDS)
    spared = [auto.scout.propose(PARKING, audience="agent"), auto.scout.propose(PRINTER, scope="support/lab")]
    auto.set_policy(mode="review")
    states = [auto.scout.read(claim)["state"] for claim in (held, approved, *spared)]
    assert states == ["proposed", "validated", "provisional", "provisional"]
    assert causes(auto.scout.read(held)) == {"review_mode"}
    assert (auto.reader.briefed(DEPLOYS), notices(auto.reader)) == ([], [("recall", held["id"])])
    auto.mina.approve(held)
    assert auto.reader.briefed(DEPLOYS) == [held["id"]]
    assert actions(auto.scout, held) == ["proposed", "requeued", "approved"]


def test_a_new_trigger_word_or_higher_stakes_queues_what_it_would_have_held(auto):
    auto.set_policy(low_stakes=True)
    claims = [auto.scout.propose(DEPLOYS), auto.scout.propose(PARKING, epistemic_status="inferred")]
    auto.set_policy("support/eu", protected_topics=[{"name": "releases", "triggers": ["deploy"]}])
    assert [causes(auto.scout.read(claim)) for claim in claims] == [{"protected_topic"}, set()]
    auto.set_policy(low_stakes=None)
    assert causes(auto.scout.read(claims[1])) == {"unverified"}


def test_loosening_decides_nothing_and_leaves_nothing_unfinishable(team):
    team.set_policy(required_approvals=2)
    half, untouched = team.approved(DEPLOYS), team.scout.propose(PARKING)
    team.set_policy(required_approvals=1, mode="auto")
    assert [team.scout.read(claim)["state"] for claim in (half, untouched)] == ["proposed", "proposed"]
    finished = team.mina.approve(half)
    assert (finished["state"], finished["approvals"]) == ("validated", 1)


def test_a_new_horizon_applies_on_the_next_read(auto):
    claim = auto.scout.propose(DEPLOYS, observed_at=moment(days=-10), scope="support/eu")
    auto.set_policy(staleness_days=5)
    assert auto.scout.read(claim)["state"] == "stale"
    auto.set_policy("support/eu", staleness_days=20)
    assert auto.scout.read(claim)["state"] == "provisional"
