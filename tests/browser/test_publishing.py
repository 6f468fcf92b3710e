"""The switch beside Approve, and publishing later."""

from playwright.sync_api import expect

from tests.browser.steps import decide, expect_open, expect_toast, let_held_decisions_go
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS


def test_one_key_switches_an_approval_and_the_switch_outlasts_a_move_and_holds_for_an_edit(queue, team):
    first, second = team.scout.propose(REFUNDS, for_customers=False), team.scout.propose(DEPLOYS)
    page = queue()
    switch = page.locator("#detail .action-bar > form .customers")
    expect(switch).to_contain_text("Internal", use_inner_text=True)
    page.keyboard.press("c")
    for key, text in (("j", DEPLOYS), ("k", REFUNDS)):
        page.keyboard.press(key)
        expect_open(page, text)
    expect(switch).to_contain_text("For customers", use_inner_text=True)
    page.keyboard.press("a")
    expect_toast(page, "Approved, for customers")
    let_held_decisions_go(page)
    assert team.row(first).published

    expect_open(page, DEPLOYS)
    page.keyboard.press("c")
    page.keyboard.press("e")
    page.locator("#edit-statement").fill(PARKING)
    page.locator("#edit-reason").fill("The wrong note")
    page.get_by_role("button", name="Save and approve").click()
    expect_toast(page, "Corrected")
    edited = team.row(second).superseded_by
    assert (edited.approved, edited.for_customers) == (True, False)


def test_a_request_is_granted_in_the_queue_and_undone_in_bulk(browse, team, assert_accessible):
    claim = team.approved(REFUNDS, for_customers=False)
    team.scribe.propose(REFUNDS, for_customers=True)
    team.scout.propose(DEPLOYS)
    page = browse(team.raj, "/s/support/queue")
    assert_accessible(page)
    page.keyboard.press("j")
    expect_open(page, "scribe asked that it be quoted to customers")
    page.get_by_role("button", name="Publish to customers").click()
    expect_toast(page, "Published")
    expect(page.locator("#count-queue")).to_have_text("1")
    assert team.row(claim).published

    page.goto("/s/support/knowledge?state=for_customers")
    page.get_by_label("All listed").check()
    assert_accessible(page)
    decide(page, "Unpublish", "A lesson, not an answer", "Unpublish the selected")
    expect_toast(page, "Unpublished 1 claim")
    assert not team.row(claim).published
