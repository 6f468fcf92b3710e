"""The open item, ticks, drafts and held decisions stay together through redraws, reloads and failures."""

import pytest
from playwright.sync_api import expect

from governance.models import Claim, Event
from tests.browser.steps import PHONE, QUEUE, decide, expect_open, expect_toast, flood

STALE = "/s/support/stale"
PRICES, HOURS = "https://example.com/prices.md", "https://example.com/hours.md"


def expect_ticked(page, *titles):
    expect(page.locator(".row:has(> :checked) :is(.row-link, .row-title)")).to_contain_text(list(titles))
    expect(page.locator("[data-select]:checked")).to_have_count(len(titles))
    expect(page.locator("[data-selected]").first).to_have_text(str(len(titles)))


def ask(page):
    page.keyboard.type("qSince when?")
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Question sent")


@pytest.mark.parametrize("rows_above", [300, 10], ids=["listed from the top", "listed from the item"])
def test_an_item_past_the_first_page_keeps_its_place(queue, team, monkeypatch, rows_above):
    monkeypatch.setattr("kbportal.pages.worklist.MAX_ROWS_ABOVE", rows_above, raising=False)
    flood(team.scout, 56)
    page = queue(f"{QUEUE}?item={Claim.objects.get(statement='Shelf 52 is full.').digest}")
    ask(page)
    expect(page.locator(".row-link[aria-current]")).to_have_text("Shelf 52 is full.")
    expect(page.locator(".row-link[aria-current]")).to_be_in_viewport()
    page.keyboard.press("j")
    expect_open(page, "Shelf 53")
    page.keyboard.press("a")
    expect_open(page, "Shelf 54")
    page.keyboard.press("u")
    expect_open(page, "Shelf 53")


def test_a_question_and_a_reload_keep_the_edit_and_the_ticks(browse, team):
    flood(team.scout, 53)
    page = browse(team.mina, QUEUE)
    page.locator("#more").scroll_into_view_if_needed()
    page.get_by_role("checkbox", name="Shelf 51 ").check()
    page.get_by_role("checkbox", name="Shelf 2 is").check()
    page.keyboard.press("e")
    page.locator("#edit-statement").fill("Shelf 0 is empty.")
    page.keyboard.press("Escape")
    ask(page)
    expect_ticked(page, "Shelf 2 ", "Shelf 51 ")
    expect(page.locator("#ask-text")).to_have_value("")
    page.keyboard.press("e")
    page.reload()
    expect_ticked(page, "Shelf 2 ", "Shelf 51 ")
    expect(page.locator("#edit-statement")).to_be_focused()
    expect(page.locator("#edit-statement")).to_have_value("Shelf 0 is empty.")


def test_a_tick_does_not_outlast_a_change_to_its_row(browse, team):
    team.set_policy(required_approvals=2)
    changed, _ = team.scout.propose("Vans are blue."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    page.keyboard.press("X")
    team.raj.approve(changed)
    page.reload()
    expect_ticked(page, "Parcels leave at noon.")
    expect_toast(page, "no longer ticked")


def test_nothing_typed_is_left_in_the_tab_after_logging_out(browse, team):
    flood(team.scout, 1)
    page = browse(team.mina, QUEUE)
    page.keyboard.type("rBetween us")
    page.locator(".sidebar summary", has_text="mina").click()
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login")
    assert "Between us" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_all_that_match_counts_down_with_the_list(queue, team):
    flood(team.scout, 52)
    page = queue()
    page.keyboard.press("a")
    expect_open(page, "Shelf 1 ")
    page.get_by_label("Select all listed").check()
    page.get_by_label("All 51 that match").check()
    expect(page.locator("[data-selected]").first).to_have_text("51")


def test_stale_rows_start_unticked_with_their_text_and_keep_their_ticks_with_the_draft(browse, team):
    for plan in ("Team", "Solo", "Campus"):
        team.approved(f"The {plan} plan costs ten.", title=plan, refs=[PRICES])
    team.approved("We open at nine.", refs=[HOURS])
    team.scribe.report_change(PRICES)
    team.scribe.report_change(HOURS)
    page = browse(team.raj, STALE)
    expect(page.get_by_text("The Solo plan costs ten.")).to_be_visible()
    expect(page.locator("[data-select]:checked")).to_have_count(0)

    page.get_by_role("checkbox", name="Solo").check()
    page.keyboard.type("rThat plan is gone")
    page.get_by_role("link", name="hours.md").click()
    expect_open(page, "We open at nine.")
    page.get_by_role("link", name="prices.md changed").click()
    expect_ticked(page, "Solo")
    page.get_by_role("link", name="Today").click()
    page.wait_for_url("**/s/support/")
    page.go_back()
    expect_ticked(page, "Solo")
    page.keyboard.press("r")
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Revoked 1 claim.")
    assert Claim.objects.get(live=False).title == "Solo"


@pytest.mark.parametrize("how", ["reload", "go_back"])
def test_a_held_decision_is_not_listed_as_waiting_on_the_next_page(browse, team, how):
    flood(team.scout, 3)
    page = browse(team.mina, "/s/support/")
    page.goto(QUEUE)
    page.keyboard.press("a")
    expect_open(page, "Shelf 1")
    getattr(page, how)()
    expect(page.locator("main .row-link:visible")).to_have_text(["Shelf 1 is full.", "Shelf 2 is full."])
    assert Event.objects.filter(action="approved").count() == 1
    page.reload()
    expect(page.locator(".toast")).to_have_count(0)


def test_trying_again_also_opens_the_next_card(browse, team):
    flood(team.scout, 2)
    page = browse(team.mina, QUEUE)
    page.context.set_offline(True)
    page.get_by_role("button", name="Approve", exact=True).click()
    expect_toast(page, "Not saved")
    expect(page.locator("#detail")).to_contain_text("could not be opened")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect_open(page, "Shelf 1")
    expect_toast(page, "Approved: Shelf 0")


def test_a_claim_that_changed_under_a_decision_comes_back_with_the_reason(browse, team):
    team.set_policy(required_approvals=2)
    claim, _ = team.scout.propose("Vans are blue."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    team.raj.approve(claim)
    decide(page, "Reject", "They are green", "Reject it", within="#detail")
    expect_toast(page, "raj approved this claim")
    page.get_by_role("button", name="Look again").click()
    expect_open(page, "1 of 2 approvals: raj")
    decide(page, "Reject", page.locator("#reject-basis").input_value(), "Reject it", within="#detail")
    expect_toast(page, "Rejected: Vans")
    assert team.row(claim).decision_basis == "They are green"


@pytest.mark.parametrize("how", ["Approve", "Edit"])
def test_on_a_phone_the_next_card_starts_at_its_top_with_its_buttons_clear(browse, team, how):
    table = (
        "| Destination | Carrier | Insurance | Surcharge | Collection |\n|-|-|-|-|-|\n" + "| Luxembourg " * 5
    )
    for title in ("Abroad", "Returns"):
        team.scout.propose(f"{table}|\n\n" + f"A paragraph on {title}.\n\n" * 60, title=title)
    page = browse(team.mina, QUEUE, **PHONE)
    page.get_by_role("link", name="Abroad").tap()
    expect(page.locator("#detail th").first).to_be_visible()
    assert page.locator("#detail .prose td").first.bounding_box()["height"] < 45
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.evaluate("scrollTo(0, 1500)")
    if how == "Approve":
        page.get_by_role("button", name="Approve", exact=True).tap()
    else:
        page.locator("summary", has_text="Edit").tap()
        page.locator("#edit-title").fill("Overseas")
        page.get_by_label("What did you change").fill("Our own word")
        page.get_by_role("button", name="Save and approve").tap()
    expect(page.get_by_role("heading", name="Returns")).to_be_in_viewport()
    page.locator("#detail .panel > summary", has_text="Reject").tap()
    toast, panel = (
        page.locator("#toasts .toast").bounding_box(),
        page.locator(".panel[open] > div").bounding_box(),
    )
    assert toast["y"] + toast["height"] < panel["y"]


def test_on_a_phone_the_toast_for_an_untitled_claim_leaves_the_next_cards_state_in_view(queue, team):
    team.scout.propose("A long opening with no title above it. " * 10)
    team.scout.propose("Vans are blue.")
    page = queue(**PHONE)
    page.get_by_role("link", name="A long opening").tap()
    page.get_by_role("button", name="Approve", exact=True).tap()
    expect_open(page, "Vans are blue.")
    expect(page.locator("#decided")).to_contain_text("A long opening")
    toast = page.locator("#decided").bounding_box()
    assert toast["y"] + toast["height"] < page.locator("#detail .badge").first.bounding_box()["y"]


def test_a_proposal_is_kept_through_a_preview_and_back_until_it_is_sent(browse, team):
    team.set_policy(required_fields=[])
    page = browse(team.mina, "/s/support/propose")
    text = page.get_by_label("Text", exact=True)
    text.fill("Parcels ship on Mondays")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("article")).to_contain_text("Parcels ship on Mondays")
    page.locator("main").get_by_role("link", name="Knowledge").click()
    page.wait_for_url("**/knowledge")
    page.go_back()
    expect(text).to_have_value("Parcels ship on Mondays")
    page.get_by_role("button", name="Propose").click()
    page.wait_for_url("**/claims/*")
    page.goto("/s/support/propose")
    expect(text).to_have_value("")


def test_a_claim_that_a_colleague_took_off_the_list_can_be_looked_at_again(browse, team):
    claim, _ = team.scout.propose("Vans are blue."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    team.raj.review(claim, "defer", "Ask the depot")
    page.get_by_role("button", name="Approve", exact=True).click()
    page.get_by_role("button", name="Look again").click()
    expect_open(page, "Ask the depot")
    expect(page.locator(".row-link:visible")).to_have_text(["Parcels leave at noon."])


def test_a_reload_with_a_decision_held_keeps_the_next_reason_open(browse, team):
    flood(team.scout, 2)
    page = browse(team.mina, QUEUE)
    page.keyboard.type("arNot so")
    expect(page.locator("#reject-basis")).to_have_value("Not so")
    page.reload()
    expect(page.locator("main:not(.outdated) #reject-basis")).to_be_focused()
    expect(page.locator("#reject-basis")).to_have_value("Not so")


def test_a_decision_refused_during_a_reload_is_announced_once(browse, team):
    claim, _ = team.scout.propose("Vans are blue."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    team.raj.review(claim, "reject")
    page.keyboard.press("a")
    expect_open(page, "Parcels")
    page.reload()
    expect(page.locator("main:not(.outdated)")).to_be_visible()
    expect(page.get_by_role("button", name="Look again")).to_be_visible()
    expect(page.locator(".toast", has_text="raj rejected")).to_have_count(1)
