"""Tokens that do one thing, or work in one space."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from governance.actions import members, tokens, uploads
from governance.errors import Invalid
from governance.rules.access import OPERATOR
from kbportal.management.commands.token import Command
from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, REFUND_QUESTION, REFUNDS

pytestmark = pytest.mark.usefixtures("no_migrating")


@pytest.fixture
def no_migrating(monkeypatch):
    for step in ("_connect", "prepare"):
        monkeypatch.setattr(Command, step, lambda self: None)


def token(*arguments):
    printed = StringIO()
    call_command("token", *arguments, stdout=printed)
    return printed.getvalue().strip()


def test_a_token_does_what_it_was_made_for_and_no_more_than_its_role(team):
    team.approved(REFUNDS)
    team.scout.token = token("scout", "--only", "resolve, review", "--only", "feedback")
    assert REFUNDS in team.scout.resolve(REFUND_QUESTION).text
    problem = refused(team.scout.post("/claims", "not even JSON"), 403, "policy_error")
    assert (
        problem["detail"]
        == "This token is only for resolve, feedback, review, and this call is for contribute."
    )
    refused(team.scout.try_review(team.scribe.propose(DEPLOYS), "approve"), 404, "not_found")


@pytest.mark.parametrize(
    "limit",
    [("--only", "reslove"), ("--only", ""), ("--space", "sales"), ("--space", "nowhere"), ("--space", "")],
)
def test_a_mistaken_limit_makes_no_token(team, limit):
    with pytest.raises(CommandError, match=f"{limit[0][2:]}: "):
        token("scout", *limit)
    assert team.scout.actor.tokens.count() == 1


def test_a_token_for_one_space_is_refused_in_its_holders_others(team):
    team.scout.grant("contributor", "sales")
    claim, episode = team.approved(REFUNDS), team.scout.observe("It worked")
    hidden = team.scribe.propose(DEPLOYS)
    team.mina.review(claim, "revoke")
    assert team.scout.inbox()["items"]
    team.scout.token = token("scout", "--space", "sales")
    assert [grant["space"] for grant in ok(team.scout.get("/me"))["grants"]] == ["sales"]
    for reply in (
        team.scout.resolve(REFUND_QUESTION, "support"),
        team.scout.try_propose(DEPLOYS),
        team.scout.try_retire(claim),
        team.scout.get(f"/claims/{claim['id']}"),
        team.scout.get(f"/episodes/{episode['id']}"),
    ):
        assert "only in the space sales" in refused(reply, 403, "policy_error")["detail"]
    refused(team.scout.get(f"/claims/{hidden['id']}"), 404, "not_found")
    assert not team.scout.inbox()["items"] and team.scout.propose(DEPLOYS, scope="sales")
    members.remove_grant("scout", "sales", by=OPERATOR)
    team.scout.grant("contributor", "sales")
    refused(team.scout.get("/me"), 401, "unauthenticated")


def test_a_token_for_one_space_is_told_so_only_of_what_its_holder_could_reach(team):
    def batch_of(member):
        return ok(member.post("/resolutions", {"scope": "support", "requests": [{"body": "Hello?"}]}))["id"]

    own, anothers = batch_of(team.ada), batch_of(team.mina)
    ok(
        team.reader.post(
            "/feedback", {"scope": "support", "body": "Can I pay by cheque?", "verdict": "wrong"}
        )
    )
    [question] = ok(team.ada.get("/questions?scope=support"))["items"]
    taught = {"scope": "support", "examples": [{"question": "Who won?", "article": None}]}
    [example] = ok(team.ada.post("/examples", taught))["items"]
    upload = uploads.submit("a.md", b"", 0, uploads.Options(scope="support", source="a"), by=team.ada.caller)
    team.ada.grant("admin", "sales")
    team.ada.token, team.outsider.token = (token(name, "--space", "sales") for name in ("ada", "outsider"))
    for call in (
        ("GET", f"/resolutions/{own}"),
        ("GET", f"/imports/{upload.id}"),
        ("DELETE", f"/questions/{question['id']}"),
        ("DELETE", f"/examples/{example['id']}"),
    ):
        assert "only in the space sales" in refused(team.ada.send(*call), 403, "policy_error")["detail"]
        refused(team.outsider.send(*call), 404, "not_found")
    refused(team.ada.get(f"/resolutions/{anothers}"), 404, "not_found")


def test_the_browser_makes_limited_tokens_and_shows_their_limits_and_last_use(team, later):
    ada, page = team.ada.browser(), "/s/support/people/scout"
    made = ada.post(page, {"do": "token", "name": "desk", "only": ["brief", "read"], "space": "support"})
    team.scout.token = made.context["issued"]["secret"]
    assert "Only for brief,read in support" in made.text and "last used" not in made.text
    refused(team.scout.try_propose(DEPLOYS), 403, "policy_error")
    assert "last used" in ada.get(page).text

    def last_use_after(**span):
        later(**span)
        ok(team.scout.get("/me"))
        return team.scout.actor.tokens.get(name="desk").last_used_at

    assert last_use_after(seconds=0) == last_use_after(seconds=20) < last_use_after(minutes=2)


def test_an_admin_is_not_shown_a_token_that_is_for_another_teams_space(team):
    team.scout.grant("reader", "sales")
    tokens.issue_token("scout", "for the price list", by=OPERATOR, space="sales")
    assert "price list" not in team.ada.browser().get("/s/support/people/scout").text
    with pytest.raises(Invalid):
        tokens.issue_token("mina", "mine", by=team.mina.caller, space="sales")
