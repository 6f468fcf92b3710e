import pytest
from playwright.sync_api import expect

from governance.models import Claim
from tests.browser.steps import (
    QUEUE,
    decide,
    expect_open,
    expect_toast,
    flood,
    let_held_decisions_go,
    open_panel,
)
from tests.cast import PASSWORD, ok
from tests.installations import wait_until


def test_twenty_proposals_are_cleared_by_keyboard_and_a_slip_is_taken_back(queue, team):
    flood(team.scout, 20)
    page = queue()
    loads = []
    page.on("load", loads.append)
    for number in range(20):
        expect_open(page, f"Shelf {number} is full.")
        if number == 7:
            page.keyboard.press("a")
            expect_open(page, "Shelf 8 is full.")
            page.keyboard.press("u")
            expect_open(page, "Shelf 7 is full.")
            page.keyboard.type("r2\n")
        else:
            page.keyboard.press("a")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    assert Claim.objects.filter(status="pending").count() == 20
    let_held_decisions_go(page)

    expect(page.locator("#count-queue")).to_be_empty()
    assert Claim.objects.filter(approved=True).count() == 19
    slip = Claim.objects.get(status="rejected")
    assert (slip.statement, slip.decision_basis) == (
        "Shelf 7 is full.",
        "An existing claim already covers this.",
    )
    assert loads == []


def test_a_key_held_down_decides_one_item(queue, team):
    flood(team.scout, 3)
    page = queue()
    page.keyboard.down("a")
    expect_open(page, "Shelf 1")
    page.keyboard.down("a")
    page.keyboard.down("a")
    let_held_decisions_go(page)
    assert Claim.objects.filter(approved=True).count() == 1


def test_no_key_decides_an_item_that_is_not_on_screen_yet(queue, team):
    flood(team.scout, 3)
    page = queue()
    page.route("**/queue?item=*", lambda route: None)
    page.keyboard.type("jaaa")
    expect(page.locator(".row-link[aria-current]")).to_have_text("Shelf 1 is full.")
    expect(page.locator("#undo")).to_have_count(0)


def test_words_typed_into_a_panel_are_not_shortcuts_and_outlast_a_look_elsewhere(queue, team):
    flood(team.scout, 2)
    page = queue()
    page.keyboard.type("r" + "adjusted weekly")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect_open(page, "Shelf 1")
    page.keyboard.press("k")
    expect_open(page, "Shelf 0")
    page.keyboard.press("r")
    expect(page.locator("#reject-basis")).to_have_value("adjusted weekly")
    page.keyboard.press("Control+Enter")
    let_held_decisions_go(page)
    assert Claim.objects.get(status="rejected").decision_basis == "adjusted weekly"


@pytest.mark.parametrize("how", ["by a link", "by the address bar"])
def test_leaving_the_page_sends_a_held_decision_at_once(queue, team, how):
    flood(team.scout, 1)
    page = queue()
    page.keyboard.press("a")
    expect_toast(page, "Approved")
    if how == "by a link":
        page.get_by_role("link", name="Today").click()
        expect(page.get_by_role("heading", name="You are done for today")).to_be_visible()
    else:
        page.goto("/healthz")
    wait_until(Claim.objects.filter(approved=True).exists, "the approval")


def test_a_clicked_decision_is_not_held(queue, team):
    flood(team.scout, 2)
    page = queue()
    page.get_by_role("button", name="Approve", exact=True).click()
    expect_toast(page, "Approved")
    assert Claim.objects.filter(approved=True).count() == 1
    expect_open(page, "Shelf 1 ")


def test_turning_to_another_window_sends_a_held_decision_at_once(queue, team):
    flood(team.scout, 1)
    page = queue()
    page.keyboard.press("a")
    expect_toast(page, "Approved")
    page.evaluate("dispatchEvent(new Event('blur'))")
    wait_until(Claim.objects.filter(approved=True).exists, "the approval")


def test_the_queue_runs_on_past_its_first_page_on_a_phone(queue, team):
    flood(team.scout, 52)
    page = queue(viewport={"width": 390, "height": 844})
    page.locator(".row-link", has_text="Shelf 49 ").dispatch_event("click")
    expect_open(page, "Shelf 49 ")
    expect(page.locator(".row")).to_have_count(52)
    page.get_by_role("button", name="Approve", exact=True).click()
    expect_open(page, "Shelf 50 ")


def test_edit_and_approve(browse, team):
    original = team.scout.propose("Refunds take 5 days.\r\nAsk billing.", topics=["refunds, partial"])
    team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    page.keyboard.press("e")
    expect(page.get_by_label("Text", exact=True).and_(page.locator("textarea"))).to_be_focused()
    page.locator("#edit-statement").fill("Refunds take 7 days.\nAsk billing.")
    page.get_by_label("What did you change").fill("The bank is slower now")
    page.keyboard.press("Control+Enter")
    expect_open(page, "Parcels leave at noon.")

    successor = team.scout.read({"id": team.scout.read(original)["superseded_by"]})
    assert (successor["statement"], successor["state"]) == (
        "Refunds take 7 days.\r\nAsk billing.",
        "corrected",
    )
    assert successor["topics"] == ["refunds, partial"]


def test_a_question_reaches_the_agent_and_its_answer_the_card(browse, team):
    claim = team.scout.propose("Refunds take 5 days.")
    page = browse(team.mina, QUEUE)
    page.keyboard.type("q" + "Working days?")
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Question sent")
    assert [item["kind"] for item in team.scout.inbox()["items"]] == ["question"]
    ok(team.scout.post(f"/claims/{claim['id']}/comments", {"text": "Yes, working days."}))
    page.reload()
    expect(page.locator(".timeline .quote")).to_have_text(["Working days?", "Yes, working days."])


def test_a_second_approval_finishes_the_quorum(queue, team):
    team.set_policy(required_approvals=2)
    claim = team.raj.approve(team.scout.propose("Refunds take 5 days."))
    page = queue()
    expect_open(page, "1 of 2 approvals: raj")
    page.keyboard.press("a")
    let_held_decisions_go(page)
    assert team.scout.read(claim)["state"] == "validated"


def test_all_that_match_a_filter_are_rejected_but_not_what_arrived_since(browse, team):
    team.set_policy(max_pending_per_agent=300)
    flood(team.scout, 200)
    other = team.scribe.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    page.get_by_label("Proposer").select_option("scout")
    expect(page).to_have_url(f"{QUEUE}?agent=scout")
    late = team.scout.propose("The lift is out of order.")
    page.get_by_label("Select all listed").check()
    page.get_by_label("All 200 that match").check()
    decide(page, "Reject", "A runaway loop", "Reject the selected", within=".bulk-bar")
    expect_toast(page, "Rejected 200 claims.")
    assert set(Claim.objects.filter(status="pending").values_list("digest", flat=True)) == {
        other["id"],
        late["id"],
    }


def test_refused_rows_stay_ticked_and_say_why(browse, team):
    first, second = team.scout.propose("Refunds take 5 days."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE)
    page.keyboard.type("xjx")
    page.locator("[data-select]").first.press("Enter")
    team.raj.review(second, "reject")
    open_panel(page, "Approve", ".bulk-bar").get_by_role("button", name="Approve the selected").click()
    expect(page.locator(".row")).to_contain_text(["raj rejected this claim"])
    expect(page.locator(".row input")).to_be_checked()
    expect(page.locator(".split-list > .notice")).to_contain_text("Approved 1 claim.")
    assert team.scout.read(first)["approved"]


def test_the_slower_of_two_reviewers_learns_who_was_first_and_keeps_their_words(queue, browse, team):
    claim = team.scout.propose("Refunds take 5 days.")
    minas, adas, rajs = queue(), browse(team.ada, QUEUE), browse(team.raj, QUEUE)
    adas.keyboard.press("e")
    adas.locator("#edit-statement").fill("Refunds take 9 days.")
    adas.get_by_label("What did you change").fill("I timed it")
    rajs.keyboard.press("a")
    rajs.get_by_role("link", name="Today").click()
    rajs.wait_for_url("**/s/support/")

    decide(minas, "Reject", "The handbook says 7", "Reject it", within="#detail")
    expect_toast(minas, "raj approved this claim")
    expect_toast(minas, "The handbook says 7")

    adas.get_by_role("button", name="Save and approve").click()
    expect(adas.locator("[data-overtaken]")).to_contain_text("raj approved this claim")
    expect(adas.locator("[data-overtaken]")).to_be_focused()
    assert team.scout.read(claim)["state"] == "validated"
    adas.keyboard.press("e")
    expect(adas.locator("#edit-statement")).to_have_value("Refunds take 9 days.")


def test_a_failed_request_says_so_and_keeps_what_was_typed(queue, team):
    claim = team.scout.propose("Refunds take 5 days.")
    page = queue()
    page.context.set_offline(True)
    decide(page, "Ask", "Working days?", "Send the question", within="#detail")
    expect(page.locator(".panel[open] [data-failure]")).to_contain_text("The server did not answer")
    expect(page.locator("#ask-text")).to_have_value("Working days?")

    decide(page, "Reject", "The handbook says 7", "Reject it", within="#detail")
    expect_toast(page, "Not saved")
    expect_toast(page, "The handbook says 7")
    expect(page.locator(".row")).to_be_visible()
    page.context.set_offline(False)
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_role("button", name="Try again").click()
    assert team.row(claim).decision_basis == "The handbook says 7"


@pytest.mark.parametrize("lost", ["sessionid", None], ids=["the session", "every cookie"])
def test_an_expired_log_in_is_renewed_without_leaving_the_page(browse, team, lost):
    mina = team.mina.actor
    mina.set_password(PASSWORD)
    mina.save()
    team.scout.propose("Refunds take 5 days.")
    page = browse(team.mina, QUEUE)
    page.context.clear_cookies(name=lost)
    decide(page, "Ask", "Working days?", "Send the question", within="#detail")

    dialog = page.get_by_role("dialog", name="Your log-in has expired")
    dialog.get_by_label("Password").fill("not this one")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("do not match")
    dialog.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Send the question").click()
    expect(page.locator(".timeline .quote")).to_have_text("Working days?")


def test_focus_follows_the_open_item_and_back_returns_to_it(browse, team):
    flood(team.scout, 3)
    page = browse(team.mina, QUEUE)
    page.keyboard.press("j")
    expect_open(page, "Shelf 1")
    expect(page.get_by_role("link", name="Shelf 1")).to_be_focused()
    expect(page.locator(".row", has_text="Shelf 1")).to_have_css("outline-style", "solid")
    page.get_by_role("link", name="Shelf 2").click()
    expect_open(page, "Shelf 2")
    page.go_back()
    expect_open(page, "Shelf 1")

    page.wait_for_load_state()
    page.keyboard.type("/" + "shelf 2\n")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.get_by_label("Search the queue")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.type("q" + "Since when?")
    page.keyboard.press("Control+Enter")
    expect_toast(page, "Question sent")
    expect(page.get_by_role("link", name="Shelf 2")).to_be_focused()


def test_the_queue_works_without_script(browse, team):
    first, second = team.scout.propose("Refunds take 5 days."), team.scout.propose("Parcels leave at noon.")
    page = browse(team.mina, QUEUE, java_script_enabled=False)
    page.locator("[data-select]").last.check()
    page.keyboard.press("Enter")
    page.locator("#detail").get_by_role("button", name="Approve").click()
    expect_open(page, "Parcels leave at noon.")
    decide(page, "Reject", "They leave at two", "Reject it", within="#detail")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    assert [team.scout.read(claim)["state"] for claim in (first, second)] == ["validated", "rejected"]
