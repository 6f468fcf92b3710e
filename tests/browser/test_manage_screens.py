"""Governing a space in a browser."""

import httpx
import pytest
from playwright.sync_api import expect

from governance.actions import webhooks
from governance.models import Claim
from retrieval.index import indexing
from tests.cast import PASSWORD
from tests.jobs import run_jobs

FAQ = {
    "name": "faq.csv",
    "mimeType": "text/csv",
    "buffer": b"id,title,text\nhours,Hours,We open at nine.\n,No id,Text\n",
}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize("scripts", [True, False])
def test_protecting_a_topic_shows_its_effect_and_then_queues_the_next_proposal(browse, auto, scripts):
    live = auto.scout.propose("A chargeback costs fifteen euros")
    page = browse(auto.ada, "/s/support/topics", java_script_enabled=scripts)
    page.get_by_role("link", name="Protect a topic").click()
    form = page.get_by_role("form", name="Protect a topic")
    form.get_by_label("Topic", exact=True).fill("refunds")
    form.get_by_label("Trigger words").fill("chargeback, money back")
    press(form, "See what would change")
    expect(page.locator("#forecast")).to_contain_text("1 live claim goes to review")
    assert auto.row(live).state == "provisional"
    press(page, "Save")
    expect(page.get_by_role("region", name="refunds")).to_contain_text("1 waiting")

    proposed = auto.scribe.propose("Customers get their money back in a week")
    page.goto("/s/support/queue?topic=refunds&agent=scribe")
    expect(page.locator("#detail")).to_contain_text("protected topic refunds: it mentions “money back”")
    assert proposed["state"] == "proposed"


def test_a_topic_is_unprotected_in_place(browse, team):
    page = browse(team.ada, "/s/support/topics")
    legal = page.get_by_role("region", name="legal")
    legal.locator("summary").click()
    press(legal, "Stop protecting")
    expect(page.locator("#forecast")).to_be_focused()
    press(page, "Save")
    expect(legal).to_have_count(0)


def test_an_invited_person_sets_a_password_and_is_in(browse, team, live_server, settings):
    settings.BASE_URL = live_server.url
    page = browse(team.ada, "/s/support/people")
    page.get_by_role("link", name="Invite a person").click()
    page.get_by_label("Name").fill("noor")
    press(page, "Make an invitation link")
    invited = browse(None, page.locator("#link").inner_text())
    invited.get_by_label("Password").fill(PASSWORD)
    press(invited, "Set password and log in")
    expect(invited.get_by_role("link", name="Review queue")).to_be_visible()


def test_an_agent_is_added_uses_its_token_loses_it_and_is_suspended(browse, team, live_server):
    def status_with(token):
        return httpx.get(
            f"{live_server.url}/api/v1/me", headers={"Authorization": f"Bearer {token}"}
        ).status_code

    page = browse(team.ada, "/s/support/people")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Add an agent").click()
    page.get_by_label("Name").fill("sorter")
    press(page, "Add it and make a token")
    first = page.locator("#secret").inner_text()
    expect(page.locator("#snippet")).to_contain_text(f"Bearer {first}")
    assert status_with(first) == 200

    page.get_by_role("link", name="Open sorter").click()
    press(page, "Revoke First token")
    expect(page.get_by_text("No tokens.")).to_be_visible()
    assert status_with(first) == 401

    page.get_by_label("Name of the new token").fill("Second")
    press(page, "Make a token")
    second = page.locator("#secret").inner_text()
    assert status_with(second) == 200
    press(page, "Suspend")
    expect(page.get_by_text("Suspended.", exact=True)).to_be_visible()
    assert status_with(second) == 401
    press(page, "Restore")
    expect(page.get_by_role("button", name="Suspend")).to_be_visible()
    assert status_with(second) == 200


def test_an_uploaded_import_is_followed_to_its_report(browse, team, assert_accessible):
    page = browse(team.ada, "/s/support/imports")
    page.get_by_label("Files").set_input_files(FAQ)
    page.get_by_label("Source", exact=True).fill("help")
    page.get_by_label("Approve as me").check()
    press(page, "Upload")
    expect(page.get_by_role("heading", name="Waiting for a worker")).to_be_visible()
    run_jobs("uploads")
    expect(page.get_by_role("heading", name="1 approved, 1 refused")).to_be_visible()
    expect(page.locator(".row", has_text="faq.csv:3")).to_contain_text("Refused")
    assert Claim.objects.get().approved
    assert_accessible(page)


def test_searching_keeps_the_focus_and_has_an_address(browse, team):
    team.approved("Parcels ship on Mondays")
    team.approved("The lift is out of order")
    page = browse(team.mina, "/s/support/knowledge")
    page.keyboard.press("/")
    page.keyboard.type("parcels\n")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.go_back()
    expect(page.locator(".row")).to_have_count(2)


# Each screen's address, and what to type and press for the fullest state that it has.
SCREENS = {
    "knowledge": {},
    "propose": {"#id_statement": "Rotate **credentials** weekly", "#preview": None},
    "topics?add": {"#new-name": "parcels", "#review": None},
    "policy": {"#id_staleness_days": "5", "#review": None},
    "policy/try": {"#id_statement": "Parcels ship on Mondays", "#try": None},
    "policy/versions": {},
    "playground": {"#id_body": "When do parcels ship?", "#try": None},
    "playground/briefing": {"#id_task": "parcels", "#try": None},
    "people": {},
    "people/scout": {"#token-name": "ci", "#issue": None},
    "invite": {},
    "add-agent": {},
    "add-space": {},
    "imports": {},
    "webhooks?add": {},
    "insights": {},
    "history": {},
    "../../account": {},
}


def test_every_screen_is_accessible_and_fits_a_phone(browse, auto, assert_accessible):
    auto.approved("Parcels ship on Mondays", title="Shipping " + "x" * 150, topics=["post"])
    auto.scout.propose("Rotate credentials weekly", scope="support/ops")
    auto.scout.propose("Parcels to Norway need a customs form")
    indexing.index_all()
    auto.reader.resolve("How do I bake sourdough?", label="baking")
    run_jobs("figures")
    run_jobs("check_histories", "check_history")
    # No job runs, so nothing is sent.
    hook = webhooks.add_webhook(
        "support", "x" * 60, "https://desk.invalid", "standard", [], by=auto.ada.caller
    )
    webhooks.send_test("support", hook.id, by=auto.ada.caller)
    page = browse(auto.ada, "/")
    for address, steps in SCREENS.items():
        page.set_viewport_size({"width": 1440, "height": 900})
        assert page.goto(f"/s/support/{address}").status == 200
        for selector, text in steps.items():
            page.fill(selector, text) if text else page.click(selector)
        if steps:
            expect(page.locator("[data-reveal]")).to_be_visible()
        assert_accessible(page)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address


def test_a_day_can_be_typed_into_the_history_filter_a_digit_at_a_time(browse, team):
    page, asked = browse(team.mina, "/s/support/history", locale="en-US"), []
    page.on("request", lambda request: "since" in request.url and asked.append(request.url))
    page.locator("#since").press_sequentially("05242020", delay=100)
    page.wait_for_url("**/history?since=2020-05-24")
    assert len(asked) == 1
