"""Single sign-on in Chromium, where cookies, redirects and the content security policy are real."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from governance.actions import links
from governance.models import Actor
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD
from tests.provider import GROUP_ROLES, running_provider


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running, settings, live_server):
    settings.SSO, settings.SSO_ROLES = running.register(live_server.url), GROUP_ROLES
    return running


def authorise(page, subject):
    page.locator("[name=subject]").fill(subject)
    page.get_by_role("button", name="Sign on").click()


def test_a_newcomer_signs_on_and_reads_the_log(provider, browse, assert_accessible):
    provider.set_user("s-1", preferred_username="noor", groups=["owners"])
    page = browse(None, "/s/support/people")
    assert_accessible(page)
    page.get_by_role("link", name="Log in with single sign-on").click()
    authorise(page, "s-1")
    page.get_by_role("link", name="Access log").click()
    expect(page.locator("main .row").first).to_contain_text("noor · Logged in")
    assert_accessible(page)


def test_accounts_are_linked_from_forms(provider, browse, team, settings):
    provider.set_user("s-2", groups=["leads"])
    provider.set_user("s-3", groups=["leads"])
    links.set_password(links.link_for("mina", by=OPERATOR), PASSWORD)
    page = browse(team.mina, "/account")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Link this account").click()
    authorise(page, "s-2")
    expect(page.locator("#toasts")).to_contain_text("Your account is linked")
    page.goto("/account")

    settings.PASSWORDS = False
    page = browse(None, f"/welcome/{links.link_for('raj', by=OPERATOR)}")
    page.get_by_role("button", name="Use single sign-on").click()
    authorise(page, "s-3")
    expect(page.locator("#toasts")).to_contain_text("Your account is linked")
    assert (team.mina.actor.sso_subject, team.raj.actor.sso_subject) == ("s-2", "s-3")


def test_unsent_work_outlasts_a_lapse(provider, browse):
    provider.set_user("s-4", preferred_username="noor", groups=["staff"])
    page = browse(None, "/sso/start?next=/account")
    authorise(page, "s-4")
    page.get_by_label("E-mail address").fill("noor@example.com")
    Actor.objects.filter(name="noor").update(lapses_at=timezone.now())
    page.locator("#save-mail").click()
    page.get_by_role("button", name="I have signed on").click()
    expect(page.locator("#log-in-again")).to_contain_text("not signed on")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign on in a new tab").click()
    expect(opened.value.locator("main")).to_be_visible()
    page.get_by_role("button", name="I have signed on").click()
    expect(page.locator("#log-in-again")).to_be_hidden()
    page.locator("#save-mail").click()
    expect(page.locator("#toasts")).to_contain_text("Saved")
    assert Actor.objects.get(name="noor").email == "noor@example.com"
