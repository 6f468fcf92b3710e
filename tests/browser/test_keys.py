"""A key never decides a claim that is not on screen, and text meant for a field is never a shortcut."""

import pytest
from playwright.sync_api import expect

from governance.models import Claim
from tests.browser.steps import QUEUE, SlowNetwork, expect_open, expect_toast, flood, let_held_decisions_go


def decided():
    return {c.statement: (c.status, c.decision_basis) for c in Claim.objects.exclude(status="pending")}


def test_a_reason_may_start_with_a_digit(queue, team):
    flood(team.scout, 3)
    page = queue()
    page.keyboard.type("r14 is what the handbook says", delay=10)
    expect(page.locator("#undo")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    let_held_decisions_go(page)
    assert decided() == {"Shelf 0 is full.": ("rejected", "14 is what the handbook says")}


def test_a_reason_begun_before_its_card_arrives_lands_in_that_card_whole(queue, team):
    flood(team.scout, 3)
    page = queue()
    network = SlowNetwork(page)
    page.keyboard.type("jrthat joke")
    page.keyboard.press("Control+Enter")
    network.recover()
    expect_open(page, "Shelf 1")
    page.keyboard.type(" is bad")
    page.keyboard.press("Control+Enter")
    let_held_decisions_go(page)
    assert decided() == {"Shelf 1 is full.": ("rejected", "that joke is bad")}


def test_writing_with_no_field_pauses_the_shortcuts_until_escape(queue, team):
    flood(team.scout, 2)
    page = queue()
    page.keyboard.type("that was a bad idea")
    expect_toast(page, "shortcuts are paused")
    expect(page.locator("#undo, .panel[open]")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    expect_toast(page, "Approved: Shelf 0")


def test_a_reason_begun_for_a_card_that_takes_none_decides_nothing(queue, team):
    team.scout.retire(team.approved("Vans are blue."))
    flood(team.scout, 2)
    page = queue()
    page.keyboard.press("j")
    expect_open(page, "Shelf 0")
    network = SlowNetwork(page)
    page.keyboard.type("krno")
    network.recover()
    expect_open(page, "Vans are blue.")
    page.keyboard.type(" jam")
    expect_toast(page, "shortcuts are paused")
    expect(page.locator(".row-link[aria-current]")).to_have_text("Vans are blue.")


def test_no_key_decides_while_the_page_is_being_replaced(queue, team):
    flood(team.scout, 2)
    page = queue()
    network = SlowNetwork(page)
    page.keyboard.type("qSince when?")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Escape")
    page.keyboard.type("aja")
    expect(page.locator("#undo")).to_have_count(0)
    network.recover()
    expect(page.locator(".timeline .quote")).to_have_text(["Since when?"])


def test_with_rows_ticked_the_keys_decide_those_rows_and_ask_first(browse, team):
    flood(team.scout, 4)
    page = browse(team.mina, QUEUE)
    page.keyboard.type("xjxj")
    expect_open(page, "Shelf 2")
    page.keyboard.type("a good lot\n")
    expect(page.locator(".panel[open]")).to_contain_text("Approve 2 selected")
    expect(page.locator("#undo")).to_have_count(0)
    assert decided() == {}
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Approved 2 claims.")
    assert set(decided()) == {"Shelf 0 is full.", "Shelf 1 is full."}


@pytest.mark.parametrize(("key", "word"), [("r", "Rejected"), ("d", "Deferred")])
def test_a_bulk_reason_is_sent_by_keyboard_and_its_error_is_in_sight(browse, team, key, word):
    flood(team.scout, 3)
    page = browse(team.mina, QUEUE)
    page.keyboard.type("X" + key)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".panel[open] [data-failure]")).to_be_visible()
    page.keyboard.type("A runaway loop")
    page.keyboard.press("Control+Enter")
    expect_toast(page, f"{word} 3 claims.")


def test_a_reason_closed_with_escape_is_kept_but_stays_closed(queue, team):
    flood(team.scout, 2)
    page = queue()
    page.keyboard.type("rOut of date")
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    page.keyboard.press("Control+Enter")
    expect_open(page, "Shelf 1")
    page.keyboard.press("u")
    expect_open(page, "Shelf 0")
    expect(page.locator(".panel.has-draft > summary")).to_contain_text(["Reject"])
    page.keyboard.press("a")
    expect_open(page, "Shelf 1")
    page.keyboard.type("rNot so")
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    page.keyboard.press("Control+Enter")
    let_held_decisions_go(page)
    assert decided() == {"Shelf 0 is full.": ("accepted", ""), "Shelf 1 is full.": ("rejected", "Not so")}


def test_cancel_discards_a_reason(queue, team):
    flood(team.scout, 1)
    page = queue()
    page.keyboard.type("rOut of date")
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("r")
    expect(page.locator("#reject-basis")).to_be_empty()


def test_a_deciding_key_that_the_card_does_not_offer_is_taken_for_writing(queue, team):
    flood(team.scout, 1)
    page = queue()
    page.keyboard.press("o")
    page.clock.fast_forward(1000)
    page.keyboard.press("a")
    expect_toast(page, "shortcuts are paused")
    expect(page.locator("#undo")).to_have_count(0)


def test_a_ruling_begun_before_its_dispute_arrives_is_the_one_that_was_meant(browse, team):
    for statement in ("Vans are blue.", "Parcels leave at noon."):
        team.critic.endorse(team.approved(statement), "contradict")
    page = browse(team.raj, "/s/support/disputes")
    network = SlowNetwork(page)
    page.keyboard.type("ja" + "read the timetable")
    network.recover()
    expect(page.locator("#uphold-basis")).to_have_value("read the timetable")
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Upheld")
    expect_open(page, "Vans are blue.")
    page.keyboard.type("rThey are green")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="No disputes")).to_be_visible()
    assert Claim.objects.get(live=True).statement == "Parcels leave at noon."
