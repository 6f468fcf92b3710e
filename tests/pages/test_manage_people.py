"""People, agents, tokens and one's own account."""

import json

from django.test import Client

from governance.models import Actor, Grant
from governance.rules.access import GROUPS
from kbportal.mcp.descriptions import TOOLS
from tests.cast import PASSWORD, Member
from tests.jobs import run_jobs

PEOPLE = "/s/support/people"


def status_with(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).status_code


def test_inviting_a_member_again_changes_nothing(team):
    reply = team.ada.browser().post("/s/support/invite", {"name": "mina", "role": "reader", "weight": 1})
    assert reply.status_code == 422 and "belongs to support already" in reply.text
    assert team.mina.caller.membership("support").role == "reviewer"


def test_inviting_someone_from_another_space_needs_a_tick_and_gives_no_link_to_their_account(team):
    sam, ada = Member("sam", "person", "admin", space="sales"), team.ada.browser()
    invitation = {"name": "sam", "role": "reader", "weight": 1}
    for tick in ({}, {"same": "samuel"}):
        reply = ada.post("/s/support/invite", invitation | tick)
        assert reply.status_code == 422 and 'name="same" value="sam"' in reply.text
        assert "sales" not in reply.text and list(sam.caller.memberships) == ["sales"]
    reply = ada.post("/s/support/invite", invitation | {"same": "sam"}, follow=True)
    assert "/welcome/" not in reply.text and sam.caller.membership("support").role == "reader"
    assert ada.post(f"{PEOPLE}/sam", {"do": "link"}).status_code == 403


def test_adding_an_agent_of_ones_other_space_needs_a_tick_too(team):
    team.ada.grant("admin", "sales")
    ada, agent = team.ada.browser(), {"name": "outsider", "role": "reader", "weight": 1}
    assert ada.post("/s/support/add-agent", agent).status_code == 422
    assert list(team.outsider.caller.memberships) == ["sales"]
    assert ada.post("/s/support/add-agent", agent | {"same": "outsider"}).context["issued"]


def test_a_page_that_refuses_a_person_lets_them_log_out(team):
    for address in ("/s/sales/", "/s/support/invite"):
        assert 'action="/logout"' in team.mina.browser().get(address).text


def test_a_token_is_shown_once_with_a_snippet_and_can_expire(team, settings, later):
    ada = team.ada.browser()
    issued = ada.post(f"{PEOPLE}/scout", {"do": "token", "name": "ci", "days": 30}).context["issued"]
    server = json.loads(issued["snippet"])["mcpServers"]["kbportal"]
    assert server["url"] == f"{settings.BASE_URL}/mcp"
    assert server["headers"] == {"Authorization": f"Bearer {issued['secret']}"}
    assert issued["secret"] not in ada.get(f"{PEOPLE}/scout").text
    assert status_with(issued["secret"]) == 200
    later(days=31)
    assert status_with(issued["secret"]) == 401


def test_only_a_token_with_tools_comes_with_a_snippet(team):
    ada = team.ada.browser()
    for group in GROUPS:
        page = ada.post("/account", {"do": "token", "name": group, "only": group}).text
        assert "kbp_" in page
        assert ("mcpServers" in page) == any(tool.group == group for tool in TOOLS.values()), group


def test_a_reviewer_may_look_but_not_manage(team):
    mina = team.mina.browser()
    assert mina.get(f"{PEOPLE}/scout").context["tokens"] == []
    for do in ("stop", "remove", "link", "revoke", "token", "grant"):
        reply = mina.post(
            f"{PEOPLE}/scout", {"do": do, "name": "x", "role": "reader", "weight": 0, "token": 1}
        )
        assert reply.status_code in (403, 404, 422)
    grant = Grant.objects.get(actor__name="scout")
    assert (grant.role, grant.removed, grant.actor.is_active, grant.actor.tokens.count()) == (
        "contributor",
        False,
        True,
        1,
    )
    assert mina.get(f"{PEOPLE}/outsider").status_code == 404


def test_role_and_weight_change_and_the_last_admin_stays(team):
    ada = team.ada.browser()
    ada.post(f"{PEOPLE}/scout", {"do": "grant", "role": "reader", "weight": "0.5", "reads_episodes": "on"})
    held = team.scout.caller.membership("support")
    assert (held.role, held.weight, held.reads_episodes) == ("reader", 0.5, True)
    assert "only admin" in ada.post(f"{PEOPLE}/ada", {"do": "grant", "role": "reader", "weight": 1}).text
    ada.post(f"{PEOPLE}/raj", {"do": "remove"})
    assert team.raj.caller.memberships == {}
    ada.post(f"{PEOPLE}/mina", {"do": "stop"})
    assert status_with(team.mina.token) == 401


def test_all_that_an_agent_wrote_unapproved_is_rejected_in_one_step(auto):
    approved = auto.approved("Parcels ship on Mondays")
    provisional, waiting = (
        auto.scout.propose("The lift is out of order"),
        auto.scout.propose("Share passwords"),
    )
    anothers, mina = auto.scribe.propose("Lunch is at noon"), auto.mina.browser()
    newest = mina.get(f"{PEOPLE}/scout").context["newest"]
    unseen = auto.scout.propose("The printer takes A3")
    mina.post(f"{PEOPLE}/scout", {"do": "reject", "basis": "It was hijacked", "newest": newest})
    states = [auto.row(claim).state for claim in (approved, provisional, waiting, anothers, unseen)]
    assert states == ["validated", "rejected", "rejected", "provisional", "provisional"]
    run_jobs("figures")
    record = mina.get(f"{PEOPLE}/scout").context["record"]
    assert (record, record.percent_approved) == ((1, 2, 0, 1), 33)


def test_an_admin_creates_a_space(team):
    assert team.ada.browser().post("/s/support/add-space", {"name": "legal"}).url == "/s/legal/people"
    assert team.ada.caller.membership("legal").role == "admin"
    assert team.ada.browser().post("/s/support/add-space", {"name": "two words"}).status_code == 422


def test_changing_a_password_keeps_this_log_in_and_ends_the_others(team):
    mina = team.mina.actor
    mina.set_password(PASSWORD)
    mina.save()
    here, elsewhere = team.mina.browser(), team.mina.browser()
    change = {"do": "password", "password": "quince-meadow-anchor"}
    assert "not your current password" in here.post("/account", change | {"current": "wrong"}).text
    here.post("/account", change | {"current": PASSWORD})
    assert (here.get("/account").status_code, elsewhere.get("/account").status_code) == (200, 302)
    assert team.mina.actor.check_password("quince-meadow-anchor")


def test_a_person_sets_their_mail_and_keeps_their_own_tokens(team):
    mina = team.mina.browser()
    assert mina.post("/account", {"do": "mail", "email": "mina"}).status_code == 422
    mina.post("/account", {"do": "mail", "email": "mina@example.com"})
    assert Actor.objects.values_list("email", "wants_mail").get(name="mina") == ("mina@example.com", False)
    made = mina.post("/account", {"do": "token", "name": "laptop"}).context
    assert mina.post("/account", {"do": "revoke", "token": team.raj.actor.tokens.get().id}).status_code == 404
    assert status_with(made["issued"]["secret"]) == 200
    mina.post("/account", {"do": "revoke", "token": made["tokens"][0].id})
    assert (status_with(made["issued"]["secret"]), status_with(team.raj.token)) == (401, 200)


def test_a_name_with_a_nul_in_the_address_is_refused(team):
    reply = team.ada.browser().get("/s/support/people/sc%00out")
    assert reply.status_code == 400 and "NUL" in reply.text
