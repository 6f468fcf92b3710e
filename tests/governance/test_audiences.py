"""Scopes, audiences, shared knowledge, episodes, and leaving no trace of what may not be seen."""

import pytest

from tests.cast import Member, ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    LESSON,
    PARKING,
    REFUND_QUESTION,
    REFUNDS,
    REFUNDS_REVISED,
    SOURCE,
    listed,
    notices,
    resolved,
)


def test_a_request_sees_its_segment_and_the_space_while_browsing_covers_all(auto):
    wide, eu, us = (
        auto.scout.propose(DEPLOYS, scope=s)["id"] for s in ("support", "support/eu", "support/us")
    )
    assert auto.reader.briefed(DEPLOYS) == [wide]
    assert set(auto.reader.briefed(DEPLOYS, scope="support/eu")) == {wide, eu}
    assert (listed(auto.reader), listed(auto.reader, scope="support/us")) == ([wide, eu, us], [wide, us])


@pytest.mark.parametrize(
    ("fields", "served", "quoted"),
    [
        ({"audience": "session", "session": "run-1"}, {"scout"}, False),
        ({"audience": "agent"}, {"scout"}, False),
        ({"audience": "selected", "shared_with": ["scribe"]}, {"scout", "scribe"}, False),
        ({"sensitivity": "sensitive"}, {"scout", "scribe", "reader", "mina"}, False),
        ({"audience": "scope"}, {"scout", "scribe", "reader", "mina"}, True),
        ({"audience": "owner"}, {"scout", "scribe", "reader", "mina", "outsider"}, True),
        ({"audience": "public", "lesson": LESSON}, {"scout", "scribe", "reader", "mina", "outsider"}, True),
    ],
)
def test_an_audience_says_who_is_served_who_may_read_and_who_hears_of_a_recall(team, fields, served, quoted):
    claim = team.approved(REFUNDS, refs=[SOURCE], **fields)
    everyone = (team.scout, team.scribe, team.reader, team.mina, team.outsider)

    def those(test):
        return {member.name for member in everyone if test(member)}

    assert those(lambda m: m.briefed("refunds", session="run-1", shared=True, refs=[SOURCE])) == served
    assert those(lambda m: m.get(f"/claims/{claim['id']}").status_code == 200) == served | {"mina"}
    assert those(lambda m: listed(m, scope=m.space)) == (served | {"mina"}) - {"outsider"}
    assert (resolved(team.scout) == "served", resolved(team.outsider)) == (quoted, "no_match")
    team.mina.review(claim, "revoke")
    assert those(lambda m: ("recall", claim["id"]) in notices(m)) == served


def test_a_session_claim_is_served_only_in_its_session(team):
    claim = team.scout.propose(DEPLOYS, audience="session", session="run-1")
    found = [team.scout.briefed(DEPLOYS, session=session) for session in ("run-1", "run-2", None)]
    assert found == [[claim["id"]], [], []]


def test_shared_knowledge_needs_people_and_has_to_be_asked_for(auto):
    claim = auto.scout.propose(REFUNDS, audience="owner")
    assert auto.outsider.briefed("refunds", shared=True) == []
    auto.mina.approve(claim)
    assert (auto.outsider.briefed("refunds"), auto.outsider.briefed("refunds", shared=True)) == (
        [],
        [claim["id"]],
    )
    auto.mina.correct(claim, audience="scope")
    assert auto.outsider.briefed("refunds", shared=True) == []


def test_outside_its_space_a_claim_is_read_only_and_stands_alone(team):
    sam = Member("sam", "person", "admin", space="sales")
    other, episode = team.approved(PARKING, audience="owner")["id"], team.scout.observe("Saw it")["id"]
    claim = team.approved(REFUNDS, audience="owner", related=[other], depends_on=[other], episodes=[episode])
    team.critic.endorse(claim, "contradict", rival=other)
    seen = str([sam.read(claim), sam.brief("refunds", shared=True, limit=1)])
    assert other not in seen and episode not in seen
    refused(sam.get(f"/claims/{claim['id']}/history"), 404, "not_found")
    for response in (
        sam.try_endorse(claim, "corroborate"),
        sam.try_review(claim, "revoke"),
        sam.try_correct(claim, title="Ours"),
        sam.try_retire(claim),
        sam.post(f"/claims/{claim['id']}/comments", {"text": "Why?"}),
        sam.post(f"/claims/{claim['id']}/redaction", {"reason": "No"}),
    ):
        refused(response, 403, "policy_error")
    for link in ({"supersedes": claim["id"]}, {"depends_on": [claim["id"]]}):
        refused(sam.try_propose(DEPLOYS, **link), 422, "scope_error")


def test_hidden_claims_leave_no_trace_in_anything_a_member_can_read(team):
    public = team.approved(REFUNDS, refs=[SOURCE])

    def everything():
        claims = ok(team.critic.get("/claims?scope=support"))
        briefing = team.critic.brief("refunds", refs=[SOURCE], scope="support/acme")
        for item in (*claims["items"], *briefing["items"]):
            item.update(staleness_seconds=0, score=0)
        answer = team.critic.resolve(REFUND_QUESTION, "support/acme").text
        return (
            claims,
            briefing,
            answer,
            team.critic.history(public),
            team.critic.inbox(),
            ok(team.critic.get("/me")),
        )

    before = everything()
    fields = {"refs": [SOURCE], "scope": "support/acme", "conflicts_with": [public["id"]]}
    hidden = [
        team.scribe.propose(REFUNDS_REVISED, **fields),
        team.scout.propose(REFUNDS_REVISED, supersedes=public["id"]),
        team.mina.review(team.scribe.propose(f"{REFUNDS} Mostly.", **fields), "reject"),
        team.scribe.retire(team.scribe.propose(f"{REFUNDS} Often.", **fields)),
        team.approved(REFUNDS_REVISED, audience="agent", refs=[SOURCE], related=[public["id"]]),
    ]
    team.scribe.observe("Acme complained", scope="support/acme")
    assert everything() == before
    assert team.critic.report_change(SOURCE) == [public["id"]]
    missing = team.critic.get(f"/claims/{'0' * 64}").json()
    for claim in hidden:
        assert team.critic.get(f"/claims/{claim['id']}").json() == missing
        assert team.critic.try_endorse(claim, "contradict").json() == missing
    assert team.critic.try_propose(PARKING, supersedes=hidden[-1]["id"]).json() == missing


def test_another_space_looks_like_one_that_does_not_exist(team):
    real, imaginary = (team.outsider.get(f"/claims?scope={name}") for name in ("support", "sunport"))
    refused(real, 404, "not_found")
    assert real.text.replace("support", "sunport") == imaginary.text


def test_me_lists_grants_and_the_segments_in_use(auto):
    auto.scout.propose(DEPLOYS, scope="support/eu")
    grant = {"space": "support", "role": "reader", "weight": 1, "read_episodes": False, "segments": ["eu"]}
    assert ok(auto.reader.get("/me")) == {"name": "reader", "kind": "agent", "grants": [grant]}


def test_an_episode_is_for_its_observer_reviewers_and_consolidators_and_is_never_briefed(auto):
    digest = Member("digest", "agent", "contributor", reads_episodes=True)
    episode = auto.scout.observe(DEPLOYS, kind="surprise", refs=[SOURCE], scope="support/eu")
    for member in (auto.scout, auto.mina, digest):
        assert ok(member.get(f"/episodes/{episode['id']}")) == episode
        assert ok(member.get("/episodes?scope=support")) == {"items": [episode], "next": None}
    refused(auto.scribe.get(f"/episodes/{episode['id']}"), 404, "not_found")
    assert ok(auto.scribe.get("/episodes?scope=support"))["items"] == []
    assert auto.scout.briefed(DEPLOYS, scope="support/eu", refs=[SOURCE]) == []
    claim = auto.scout.propose(PARKING, episodes=[episode["id"]])
    assert (auto.mina.read(claim)["episodes"], auto.scribe.read(claim)["episodes"]) == ([episode["id"]], [])


def test_citing_an_unreadable_episode_fails_alike_whether_or_not_it_exists(auto):
    auto.scribe.grant("contributor", "sales")
    claim = auto.scout.propose(DEPLOYS)
    ids = (auto.scout.observe("Theirs")["id"], auto.scribe.observe("Mine", scope="sales")["id"], "none")
    replies = [auto.scribe.try_propose(PARKING, episodes=[uid]) for uid in ids]
    replies += [auto.scribe.try_endorse(claim, "corroborate", episodes=[uid]) for uid in ids]
    refused(replies[0], 422, "scope_error")
    assert len({reply.text for reply in replies}) == 1
