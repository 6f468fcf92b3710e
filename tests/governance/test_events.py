"""`GET /events`."""

from governance.models import Event
from tests.cast import ok
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, SOURCE, redact


def follow(member, scope="support", after="", limit=200):
    """Every event after the cursor, and the cursor to poll with."""
    found = []
    while (page := ok(member.get(f"/events?scope={scope}&after={after}&limit={limit}")))["items"]:
        found, after = found + page["items"], page["next"]
    return found, page["next"]


def test_the_cursor_gives_each_event_of_the_space_once_and_in_order(team):
    team.outsider.propose(PARKING)
    earlier, cursor = follow(team.mina, limit=3)
    assert [event["id"] for event in earlier] == list(
        range(1, Event.objects.filter(space__name="support").count() + 1)
    )
    assert follow(team.mina, after=cursor) == ([], cursor)
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.scribe.report_change(SOURCE)
    (proposed, approved, reported), _ = follow(team.mina, after=cursor)
    assert (proposed["action"], proposed["actor"], proposed["claim_id"]) == ("proposed", "scout", claim["id"])
    assert (approved["subject"], approved["status"], approved["details"]["approvals"]) == (
        "scout",
        "accepted",
        1,
    )
    assert reported["details"]["uris"] == [SOURCE]


def test_a_segment_comes_with_the_whole_space_and_without_other_segments(team):
    _, cursor = follow(team.mina)
    wanted = [team.scout.propose(REFUNDS, scope="support/eu")["id"], team.scout.propose(DEPLOYS)["id"]]
    team.scout.propose(PARKING, scope="support/us")
    team.scout.observe("It rained", scope="support/us")
    events, cursor = follow(team.mina, "support/eu", cursor, limit=1)
    assert [event["claim_id"] for event in events] == wanted and cursor == follow(team.mina)[1]


def test_redacted_words_are_not_handed_out(team):
    redact(team.ada, team.mina.review(team.scout.propose(REFUNDS), "reject", "It names Jo Bloggs"))
    assert "Bloggs" not in str(follow(team.mina))
