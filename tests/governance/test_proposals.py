"""A proposal's fields, its id, repeats, keys and screening."""

import pytest

from governance.models import Claim, Endorsement, Episode, Event
from tests.cast import REQUIRED, ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    LESSON,
    PARKING,
    REFUNDS,
    SOURCE,
    actions,
    at_once,
    causes,
    listed,
    moment,
)

# Put together here, so that secret scanners pass over this file.
SECRET = "postgres://app:" + "vq83Lw0xZk2p@db.internal/orders"


def test_what_is_left_out_stays_unstated(auto):
    claim = ok(auto.scout.post("/claims", {"scope": "support", "statement": DEPLOYS}), 201)
    expected = {
        **dict.fromkeys([*REQUIRED, "title", "key", "reviewer", "supersedes", "last_reviewed"]),
        "kind": "semantic",
        "subject": "support",
        "sensitivity": "normal",
        "audience": "scope",
        "freshness": {"mode": "unknown"},
        "topics": [],
        "refs": [],
        "queued_because": [],
        "status": "accepted",
        "state": "provisional",
        "approved": False,
        "confidence": 0.5,
    }
    assert {name: claim[name] for name in expected} == expected
    assert claim["url"].endswith(f"/claims/{claim['id']}")


def test_every_field_comes_back_as_it_was_sent(team):
    other = team.approved(PARKING)["id"]
    fields = {
        **REQUIRED,
        "scope": "support/billing",
        "kind": "procedural",
        "title": " Refunds ",
        "key": "kb-007",
        "subject": "cards",
        "refs": [SOURCE],
        "episodes": [team.scout.observe("Saw one")["id"]],
        "audience": "public",
        "lesson": LESSON,
        "freshness": {"mode": "time", "days": 30},
        "related": [other],
        "depends_on": [other],
        "conflicts_with": [other],
        "reviewer": "raj",
        "observed_at": "2020-01-02T03:04:05Z",
    }
    text = "# Refunds\r\n\r\n  Five days.\t\r\ne\u0301\n\n"
    claim = team.scout.read(team.scout.propose(text, **fields))
    assert {name: claim[name] for name in fields} == fields
    assert claim["statement"] == text


def test_topics_are_trimmed_and_case_folded(team):
    claim = team.scout.propose(DEPLOYS, topics=[" Ops ", "OPS", "Ops / Release"])
    assert claim["topics"] == ["ops", "ops/release"]


def test_one_error_names_every_missing_field(team):
    bare = {"scope": "support", "statement": DEPLOYS}
    assert set(refused(team.scout.post("/claims", bare), 422, "validation_error")["errors"]) == set(REQUIRED)
    assert set(refused(team.scout.post("/claims", {}), 422, "validation_error")["errors"]) == set(bare)
    assert ok(team.scout.post("/claims", {**bare, "audience": "agent"}))["state"] == "provisional"


def test_refs_or_episodes_serve_as_provenance(team):
    team.scout.propose(DEPLOYS, provenance=None, refs=[SOURCE])
    team.scout.propose(PARKING, provenance=None, episodes=[team.scout.observe("Saw it")["id"]])
    refused(team.scout.try_propose(REFUNDS, provenance=" "), 422, "validation_error")


def test_a_bad_field_is_named_and_nothing_is_stored(team):
    for field, fields in [
        ("topics", {"topics": "security"}),
        ("topics", {"topics": [f"t{n}" for n in range(33)]}),
        ("refs", {"refs": [f"doc:{n}" for n in range(101)]}),
        ("kind", {"kind": "opinion"}),
        ("title", {"title": 7}),
        ("title", {"title": "a\0b"}),
        ("confidence", {"confidence": 1}),
        ("scope", {"scope": "support/a/b"}),
        ("observed_at", {"observed_at": moment(hours=1)}),
        ("observed_at", {"observed_at": "2020-01-02"}),
        ("freshness", {"freshness": {"mode": "time"}}),
        ("freshness", {"freshness": {"mode": "event"}}),
        ("freshness", {"freshness": {"mode": "not_applicable"}}),
        ("freshness.days", {"freshness": {"mode": "time", "days": 0}}),
        ("session", {"audience": "session"}),
        ("session", {"session": "run-1"}),
        ("shared_with", {"audience": "selected"}),
        ("shared_with", {"audience": "selected", "shared_with": ["outsider"]}),
        ("lesson", {"audience": "public"}),
        ("lesson.evidence", {"audience": "public", "lesson": {**LESSON, "evidence": " "}}),
        ("audience", {"audience": "owner", "sensitivity": "sensitive"}),
        ("reviewer", {"reviewer": "critic"}),
    ]:
        problem = refused(team.scout.try_propose(DEPLOYS, **fields), 422, "validation_error")
        assert list(problem["errors"]) == [field]
    assert not Claim.objects.exists()


def test_text_past_its_limit_is_too_large(team):
    refused(team.scout.try_propose("é" * (256 * 1024 + 1)), 413, "too_large")
    refused(team.scout.try_propose(DEPLOYS, limitations="x" * (64 * 1024 + 1)), 413, "too_large")
    refused(team.scout.try_propose("x" * 2 * 1024 * 1024), 413, "too_large")
    assert len(team.scout.propose("word " * (512 * 1024 // 5))["statement"]) == 524_285


def test_a_link_to_a_hidden_claim_fails_like_a_link_to_none(team):
    hidden, foreign = team.scribe.propose(PARKING), team.outsider.propose(PARKING)
    team.scout.grant("reader", "sales")
    for field in ("related", "conflicts_with", "depends_on"):
        problems = [
            refused(team.scout.try_propose(DEPLOYS, **{field: [other]}), 422, "scope_error")
            for other in (hidden["id"], foreign["id"], "0" * 64)
        ]
        assert problems[0] == problems[1] == problems[2]


def test_the_id_has_no_clock_in_it(team, later):
    first = team.scout.propose(DEPLOYS, key="deploys", topics=["a", "b"])
    later(days=3)
    again = team.scout.try_propose(DEPLOYS, key="deploys", topics=["b", "a"], observed_at=moment(days=-1))
    assert (ok(again, 200)["id"], again.json()["last_confirmed"]) == (first["id"], first["last_confirmed"])


def test_the_same_proposal_fifty_times_is_one_claim(transactional_db, team):
    calls = [lambda agent=agent: agent.try_propose(DEPLOYS) for agent in [team.scout, team.scribe] * 5]
    replies = [*at_once(*calls), *(call() for call in calls * 4)]
    assert sorted(reply.status_code for reply in replies) == [200] * 49 + [201]
    [only] = {reply.json()["id"] for reply in replies}
    assert listed(team.mina, "proposed") == [only]
    assert team.mina.read({"id": only})["confidence"] == 0.5
    assert actions(team.mina, {"id": only}) == ["proposed"]


def test_case_spacing_and_unicode_form_make_no_new_claim(auto):
    first = auto.scout.propose("The caf\u00e9 opens at nine.")
    assert ok(auto.scribe.try_propose(" the  CAFE\u0301\nopens at nine. ", topics=["food"]), 200) == {
        **first,
        "staleness_seconds": pytest.approx(0, abs=60),
    }


def test_another_subject_scope_audience_or_key_makes_a_new_claim(auto):
    auto.scout.propose(DEPLOYS)
    for fields in ({"subject": "the app"}, {"scope": "support/eu"}, {"audience": "agent"}, {"key": "k"}):
        ok(auto.scribe.try_propose(DEPLOYS, **fields), 201)


def test_a_private_claim_is_no_repeat_for_anyone_outside_its_audience(auto):
    auto.scout.propose(DEPLOYS, audience="agent")
    assert ok(auto.scribe.try_propose(DEPLOYS, audience="agent"), 201)["related"] == []


def test_a_repeat_of_anothers_hidden_claim_tells_only_its_id_state_and_reason(team):
    claim = team.scout.propose(DEPLOYS)
    short = {"id": claim["id"], "state": "proposed", "rejection_reason": None}
    assert ok(team.scribe.try_propose(DEPLOYS), 200) == short
    team.mina.review(claim, "reject", "It is Wednesdays")
    assert team.scribe.propose(DEPLOYS) == {
        **short,
        "state": "rejected",
        "rejection_reason": "It is Wednesdays",
    }


def test_wording_that_differs_by_a_number_is_a_lookalike_and_no_repeat(auto):
    first = auto.scout.propose("The freeze starts on 15 October")
    second = ok(auto.scribe.try_propose("The freeze starts on 16 October"), 201)
    assert second["related"] == [first["id"]]
    assert auto.reader.read(first)["related"] == [second["id"]]


def test_a_key_belongs_to_one_line_in_a_scope(auto):
    first = auto.scout.propose(DEPLOYS, key="k")
    assert first["id"] in refused(auto.scribe.try_propose(PARKING, key="k"), 409, "conflict")["detail"]
    elsewhere = auto.scribe.propose(PARKING, key="k", scope="support/eu")
    refused(auto.scribe.try_propose(PARKING, supersedes=elsewhere["id"]), 409, "conflict")
    refused(auto.scout.try_propose(REFUNDS, supersedes=first["id"], key="other"), 409, "conflict")
    assert auto.scout.propose(REFUNDS, supersedes=first["id"])["key"] == "k"


def test_a_taken_key_does_not_give_away_a_hidden_claim(team):
    hidden = team.scout.propose(DEPLOYS, key="k")
    assert hidden["id"] not in str(refused(team.scribe.try_propose(PARKING, key="k"), 409, "conflict"))


def test_a_credential_is_refused_in_every_text_field_and_never_echoed(team, caplog):
    claim = team.approved(REFUNDS)
    episode = team.scout.observe("Saw it")
    path, events = f"/claims/{claim['id']}", Event.objects.count()
    texts = ("title", "key", "subject", "future_use", "provenance", "limitations")
    for response in [
        team.scout.try_propose(SECRET),
        *(team.scout.try_propose(DEPLOYS, **{name: SECRET}) for name in texts),
        *(team.scout.try_propose(DEPLOYS, **{name: [SECRET]}) for name in ("refs", "episodes", "topics")),
        team.scout.try_propose(DEPLOYS, audience="session", session=SECRET),
        team.scout.try_propose(DEPLOYS, lesson={**LESSON, "evidence": SECRET}),
        team.scout.try_propose(DEPLOYS, freshness={"mode": "not_applicable", "rationale": SECRET}),
        team.scout.try_propose(f"Use {team.scout.token} to log in"),
        team.scout.post("/episodes", {"scope": "support", "kind": "outcome", "content": SECRET}),
        team.scout.post("/invalidations", {"scope": "support", "uri": SECRET}),
        team.scout.post(f"{path}/comments", {"text": SECRET}),
        team.scout.try_retire(claim, SECRET),
        team.critic.try_endorse(claim, "contradict", SECRET),
        team.critic.try_endorse(claim, "contradict", method=SECRET),
        team.mina.try_review(claim, "revoke", SECRET),
        team.mina.try_correct(claim, SECRET, title="New"),
        team.mina.try_correct(claim, title=SECRET),
        team.ada.post(f"{path}/redaction", {"reason": SECRET}),
        team.ada.post(f"/episodes/{episode['id']}/redaction", {"reason": SECRET}),
    ]:
        refused(response, 422, "secret_detected")
        assert "vq83" not in response.text
    assert "vq83" not in caplog.text
    assert (Event.objects.count(), Episode.objects.count(), Endorsement.objects.count()) == (events, 1, 0)


def test_a_credential_that_only_its_capitals_give_away_is_refused_as_a_topic(team):
    refused(team.scout.try_propose(DEPLOYS, topics=["AKIA" + "Q7RZ4TLM2WXB6NDH"]), 422, "secret_detected")


def test_a_credential_sent_as_a_field_name_is_not_echoed(team):
    response = team.scout.try_propose(DEPLOYS, **{SECRET: "x"})
    assert response.status_code == 422
    assert "vq83" not in response.text


def test_a_weaker_sign_sends_a_claim_to_review_with_its_place_marked(auto):
    claim = auto.scout.propose(DEPLOYS, limitations="Not on \u202eFridays")
    assert (claim["state"], causes(claim)) == ("proposed", {"screening"})
    [mark] = auto.row(claim).marks
    assert (mark["field"], mark["start"], mark["end"]) == ("limitations", 7, 8)
