"""What policy lets in by itself, and every reason it has to queue."""

import pytest

from governance.actions import reviews
from governance.errors import Unavailable
from governance.rules.submissions import Review
from retrieval import proposing
from tests.cast import Member, ok, refused
from tests.governance.scenes import DEPLOYS, LESSON, PARKING, PRINTER, REFUNDS, causes, listed

REWORDED = "Refunds get paid to the original card within five working days."


def test_review_mode_queues_even_in_a_segment_invented_on_the_spot(team):
    claim = team.scout.propose(DEPLOYS, scope="support/just-made-up")
    assert (claim["status"], claim["state"], causes(claim)) == ("pending", "proposed", {"review_mode"})
    assert team.mina.read(claim)["queued_because"] == claim["queued_because"]
    assert team.scout.briefed(DEPLOYS, scope="support/just-made-up") == []


def test_an_acceptance_by_policy_names_the_policy_version(auto):
    version = auto.set_policy(k=5)["version"]
    [event] = auto.reader.history(auto.scout.propose(DEPLOYS))
    assert (event["status"], event["policy_version"]) == ("accepted", version)


@pytest.mark.parametrize(
    ("statement", "topics"),
    [
        (DEPLOYS, ["Security "]),
        (DEPLOYS, ["securty"]),
        (DEPLOYS, ["security/keys"]),
        ("rotate credentials weekly", []),
        ("Ask the SECURITY desk", ["ops"]),
        ("Rotate pass\u00adwords weekly", []),
    ],
)
def test_a_protected_topic_queues_however_it_is_touched(auto, statement, topics):
    claim = auto.scout.propose(statement, topics=topics)
    assert claim["state"] == "proposed"
    assert any(
        reason.startswith("protected_topic") and "security" in reason for reason in claim["queued_because"]
    )


def test_a_trigger_word_inside_another_word_queues_nothing(auto):
    assert auto.scout.propose("The secretary keeps Monday's agenda.")["state"] == "provisional"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sensitivity": "sensitive"}, "sensitive"),
        ({"audience": "owner"}, "wide_audience"),
        ({"audience": "public", "lesson": LESSON}, "wide_audience"),
        ({"epistemic_status": "inferred"}, "unverified"),
        ({"epistemic_status": "estimated"}, "unverified"),
    ],
)
def test_a_field_can_queue_a_claim(auto, fields, cause):
    claim = auto.scout.propose(DEPLOYS, **fields)
    assert (claim["state"], causes(claim)) == ("proposed", {cause})


def test_every_reason_is_recorded(team):
    rival = team.approved(REFUNDS)
    claim = team.scribe.propose(
        REWORDED,
        topics=["legal"],
        sensitivity="sensitive",
        epistemic_status="inferred",
        conflicts_with=[rival["id"]],
    )
    assert causes(claim) == {
        "protected_topic",
        "sensitive",
        "unverified",
        "conflict",
        "lookalike",
        "review_mode",
    }


def test_low_stakes_lets_in_guesses_and_borrowed_episodes(auto):
    digest = Member("digest", "agent", "contributor", reads_episodes=True)
    episodes = [auto.scout.observe("Saw it")["id"]]
    assert causes(digest.propose(DEPLOYS, episodes=episodes)) == {"borrowed_episodes"}
    assert causes(auto.scout.propose(PRINTER, episodes=episodes)) == set()
    auto.set_policy(low_stakes=True)
    assert digest.propose(PARKING, episodes=episodes, epistemic_status="inferred")["state"] == "provisional"


def test_a_private_claim_skips_review_mode_but_no_other_reason(team):
    assert team.scout.propose(DEPLOYS, audience="session", session="run-1")["state"] == "provisional"
    assert causes(team.scout.propose(PARKING, audience="agent", topics=["privacy"])) == {"protected_topic"}
    assert causes(team.scout.propose(PRINTER, audience="selected", shared_with=["scribe"])) == {"review_mode"}


def test_a_private_claim_cannot_be_widened_past_review(team):
    private = team.scout.propose(DEPLOYS, audience="agent")
    assert team.scout.propose(DEPLOYS, supersedes=private["id"])["state"] == "proposed"
    assert team.scribe.briefed(DEPLOYS) == []


def test_rejected_wording_is_never_accepted_by_policy(auto):
    rejected = auto.mina.review(auto.scout.propose(REFUNDS, topics=["legal"]), "reject")
    assert auto.scout.propose(REFUNDS)["state"] == "rejected"
    for agent, statement, fields in [
        (auto.scribe, REWORDED, {}),
        (auto.scribe, REFUNDS, {"key": "refunds"}),
        (auto.scribe, REFUNDS, {"scope": "support/elsewhere"}),
        (auto.scribe, REFUNDS, {"subject": "the Lisbon warehouse forklift maintenance rota"}),
        (auto.scribe, REFUNDS, {"title": "The Lisbon warehouse forklift maintenance rota"}),
        (auto.critic, REFUNDS, {"audience": "agent"}),
    ]:
        claim = agent.propose(statement, **fields)
        assert (claim["state"], causes(claim)) == ("proposed", {"lookalike"}), fields
        assert rejected["id"] not in str(claim)


def test_wording_that_a_reviewer_edited_away_does_not_come_back_by_policy(auto):
    auto.mina.correct(auto.scout.propose(REFUNDS, topics=["legal"]), statement=PARKING)
    assert causes(auto.scribe.propose(REWORDED)) == {"lookalike"}


@pytest.mark.parametrize("verdict", ["approve", "revoke"])
def test_a_lookalike_of_what_people_judged_is_queued(auto, verdict):
    auto.mina.review(auto.scout.propose(REFUNDS), verdict)
    assert causes(auto.scribe.propose(REWORDED)) == {"lookalike"}


def test_a_claim_is_queued_when_the_lookalike_check_cannot_run(auto, monkeypatch):
    def outage(*args):
        raise Unavailable("The index is down.")

    monkeypatch.setattr(proposing, "compare", outage)
    assert causes(auto.scout.propose(DEPLOYS)) == {"unchecked"}


def test_a_flood_of_proposals_meets_the_cap_and_one_action_clears_it(team, monkeypatch):
    monkeypatch.setattr(reviews, "BATCH_SIZE", 4)
    team.set_policy(max_pending_per_agent=10)
    for number in range(10):
        team.scout.propose(f"Fact {number}")
    for number in range(10, 15):
        response = team.scout.try_propose(f"Fact {number}")
        refused(response, 429, "rate_limited")
        assert int(response["Retry-After"]) > 0
    ok(team.scout.try_propose("Fact 0"), 200)
    waiting = listed(team.mina, "proposed")
    result = reviews.review_many(waiting, Review(verdict="reject", basis="A flood"), by=team.mina.caller)
    assert (len(result.done), result.refused, listed(team.mina, "proposed")) == (10, {}, [])
    ok(team.scout.try_propose(DEPLOYS), 201)


def test_the_cap_binds_one_agents_waiting_claims_only(team):
    team.set_policy(max_pending_per_agent=1)
    waiting = team.scout.propose(DEPLOYS)
    refused(team.scout.try_propose(PARKING, scope="support/eu"), 429, "rate_limited")
    team.scout.propose(PARKING, audience="agent")
    team.scout.propose(REFUNDS, supersedes=waiting["id"])
    team.scribe.propose(PRINTER)
    team.mina.propose("One")
    team.mina.propose("Two")


@pytest.mark.parametrize(
    ("topic", "text", "waits"),
    [
        ("Refunds", "Whoever is unhappy gets a full refund.", True),
        ("Refunds", "Late parcels are refunded in full.", True),
        ("cancel", "Cancellations are free.", True),
        ("policies", "The policy is on the wall.", True),
        ("billing, payments", "A payment clears overnight.", True),
        ({"name": "money", "triggers": ["charging back"]}, "She charged back twice.", True),
        ({"name": "code", "triggers": ["c++"]}, "It is written in C++ now.", True),
        ("Deliveries", "We deliver on Sundays.", True),
        ("recover", "Recovery takes a day.", True),
        ("Payments", "Members are paying less.", True),
        ("Refunds", "Call issueRefund twice.", True),
        ("api keys", "Call rotateAPIKey twice.", True),
        ("paypal", "We take PayPal.", True),
        ("Deliveries", "The deli is shut.", False),
        ("Comments", "The shop is at example.com now.", False),
        ("Refunds", "Nobody refuses a parcel.", False),
        ("contracts", "The sign contradicts the map.", False),
    ],
)
def test_a_topic_holds_every_form_of_its_words(auto, topic, text, waits):
    auto.set_policy(protected_topics=[topic])
    assert (auto.scout.propose(text)["state"] == "proposed") == waits


def test_policy_can_require_every_item_of_a_proposal(auto):
    answers = {"subject": "The van", "sensitivity": "normal", "related": [], "reviewer": "mina"}
    answers["freshness"] = {"mode": "time", "days": 30}
    auto.set_policy(required_fields=list(answers))
    blank = dict.fromkeys(answers) | {"subject": " ", "freshness": {}}
    assert (
        refused(auto.scout.try_propose("It is blue.", **blank), 422, "validation_error")["errors"].keys()
        == answers.keys()
    )
    assert auto.scout.propose("It is blue.", **answers)["state"] == "provisional"

    form = {"do": "propose", "statement": "Lunch is at noon.", "subject": "Lunch", "reviewer": "mina"}
    form |= {"freshness_mode": "time", "freshness_days": "30"}
    assert auto.raj.browser().post("/s/support/propose", form).status_code == 302
