import pytest
from django.test import Client

from governance.actions import links, members
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD
from tests.pages.reading import SCRIPTED, url_of, words

QUEUE = "/s/support/queue"


@pytest.fixture
def invitation(team):
    return f"/welcome/{links.link_for('mina', by=OPERATOR)}"


def test_a_link_survives_previews_and_a_weak_password_and_then_works_once(client, invitation):
    assert "Welcome, mina" in words(client.get(invitation))
    assert "too short" in words(client.post(invitation, {"password": "short"}))
    assert client.post(invitation, {"password": PASSWORD}, follow=True).request["PATH_INFO"] == "/s/support/"
    assert Client().post(invitation, {"password": PASSWORD}).status_code == 404


def test_a_log_in_link_needs_a_press(client, team):
    link = f"/welcome/{links.link_for('mina', links.Purpose.LOG_IN, by=OPERATOR)}"
    client.get(link)
    assert client.get(QUEUE).status_code == 302
    client.post(link)
    assert client.get(QUEUE).status_code == 200


def test_the_first_admin_is_told_which_field_is_wrong_and_keeps_the_link(client, db):
    link = f"/welcome/{links.first_admin_link()}"
    form = {"name": "Mina Park", "password": PASSWORD, "space": "depot"}
    assert list(client.post(link, form).context["form"].errors) == ["name"]
    assert "Nothing has been proposed" in words(client.post(link, {**form, "name": "mina"}, follow=True))


@pytest.mark.parametrize(("wanted", "reached"), [(QUEUE, QUEUE), ("//example.com/", "/"), ("logout", "/")])
def test_logging_in_returns_only_to_a_page_of_this_site(client, invitation, wanted, reached):
    Client().post(invitation, {"password": PASSWORD})
    assert "do not match" in words(client.post("/login", {"name": "mina", "password": "wrong"}))
    assert client.post(f"/login?next={wanted}", {"name": "mina", "password": PASSWORD}).url == reached


def test_a_deactivated_person_is_logged_out_at_once(team):
    browser = team.mina.browser()
    members.set_active("mina", False, by=OPERATOR)
    assert browser.get(QUEUE).url == f"/login?next={QUEUE}"
    assert browser.get(QUEUE, headers=SCRIPTED).status_code == 401


def test_a_plain_form_sent_after_the_log_in_expired_gets_its_words_back(client, team):
    response = client.post(QUEUE, {"do": "reject", "basis": "The handbook says otherwise"})
    assert response.status_code == 401
    assert "The handbook says otherwise" in response.text


def test_a_form_without_its_token_changes_nothing(team):
    claim = team.scout.propose("Refunds take 5 days.")
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(team.mina.actor)
    assert browser.post(url_of(claim), {"do": "approve", "claim": claim["id"]}).status_code == 403
    assert not team.row(claim).approved


@pytest.mark.parametrize("screen", ["queue", "disputes", "stale"])
def test_the_workbench_is_for_the_spaces_own_reviewers(team, screen):
    team.raj.grant("contributor")
    assert team.raj.browser().get(f"/s/support/{screen}").status_code == 403
    assert team.mina.browser().get(f"/s/sales/{screen}").status_code == 404


@pytest.mark.parametrize(
    "query", ["after=x&lane=1", "lane=1&after=" + "9" * 30, "q=%00", "item=zz", "item=%00"]
)
def test_a_damaged_address_is_explained(team, query):
    assert team.mina.browser().get(f"{QUEUE}?{query}").status_code in (400, 404)


def test_a_name_logs_in_whatever_its_letter_case(client, invitation):
    Client().post(invitation, {"password": PASSWORD})
    client.post("/login", {"name": "Mina", "password": PASSWORD})
    assert client.get(QUEUE).status_code == 200
