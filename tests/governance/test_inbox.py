from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS, notices


def test_an_author_hears_of_each_decision_and_its_basis(team):
    claims = [team.scout.propose(text) for text in (DEPLOYS, PARKING, PRINTER)]
    for claim, verdict in zip(claims, ("approve", "reject", "defer"), strict=True):
        team.mina.review(claim, verdict, f"I {verdict}")
    assert [(n["kind"], n["claim_id"], n["action"], n["basis"]) for n in team.scout.inbox()["items"]] == [
        ("decision", claims[0]["id"], "approved", "I approve"),
        ("decision", claims[1]["id"], "rejected", "I reject"),
        ("decision", claims[2]["id"], "deferred", "I defer"),
    ]
    assert notices(team.scribe) == []


def test_a_recall_names_the_successor_only_to_those_who_may_read_it(team):
    old = team.approved(REFUNDS)
    new = team.mina.correct(old, "Only for two", audience="selected", shared_with=["scribe"])
    [told], [untold] = team.scribe.inbox()["items"], team.critic.inbox()["items"]
    assert told == {**untold, "superseded_by": new["id"], "reason": "Only for two"}
    assert set(untold) == {"kind", "claim_id", "action", "at", "title"}


def test_the_cursor_gives_each_notice_once_at_any_page_size(team):
    for text in (DEPLOYS, PARKING, PRINTER):
        team.mina.review(team.approved(text), "revoke")
    everything = team.scout.inbox()["items"]
    assert len(everything) == 9
    for limit in (1, 2):
        seen, after = [], ""
        while (page := ok(team.scout.get(f"/inbox?limit={limit}&after={after}")))["items"]:
            seen, after = seen + page["items"], page["next"]
        assert (seen, page["next"]) == (everything, after)
    claim = team.approved(REFUNDS)
    assert [notice["claim_id"] for notice in team.scout.inbox(after)["items"]] == [claim["id"]]


def test_a_page_that_is_too_long_is_refused_by_the_name_that_was_sent(team):
    assert list(refused(team.scout.get("/inbox?limit=201"), 422, "validation_error")["errors"]) == ["limit"]
