from playwright.sync_api import expect

from governance.models import Claim
from tests.browser.steps import expect_open, expect_toast, let_held_decisions_go
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS, REFUNDS_REVISED
from tests.installations import wait_until

LUNCH = "Lunch is served at noon."
ARTICLE = f"Post the parcel with the label that came in the box. {REFUNDS} Gift cards are sent by email."


def test_each_ruling_takes_one_key_and_can_be_taken_back(queue, team):
    for known in (ARTICLE, DEPLOYS, LUNCH, PARKING):
        team.approved(known)
    friday, no_parking = DEPLOYS.replace("Tuesday", "Friday"), PARKING.replace("park", "must not park")
    for proposed in (REFUNDS_REVISED, friday, no_parking, "At noon, lunch is served.", PRINTER):
        team.scribe.propose(proposed)
    page = queue()
    expect_open(page, REFUNDS_REVISED)
    page.keyboard.press("m")
    page.keyboard.type(" Banks may add a day.")
    page.keyboard.press("Control+Enter")
    expect_open(page, friday)
    page.keyboard.press("!")
    expect_open(page, no_parking)
    page.keyboard.press("u")
    expect_open(page, friday)
    page.keyboard.press("o")
    expect_toast(page, "Approved as a replacement")
    for text, key in ((no_parking, "!"), ("At noon", "=")):
        expect_open(page, text)
        page.keyboard.press(key)
    expect_open(page, PRINTER)
    assert Claim.objects.filter(status="pending").count() == 4
    let_held_decisions_go(page)

    updated = ARTICLE.replace(REFUNDS, f"{REFUNDS_REVISED} Banks may add a day.")
    live = Claim.objects.filter(live=True).values_list("statement", "settled_state", "corroborations")
    assert set(live) == {
        (updated, "corrected", 0),
        (friday, "validated", 0),
        (PARKING, "disputed", 0),
        (LUNCH, "validated", 1),
    }


def test_the_reviewer_sees_which_sentence_an_update_replaces_and_can_pick_another(
    browse, team, assert_accessible
):
    slow = "Allow a week for the money."
    article = f"# Returns 📦\r\n\r\n{slow} {ARTICLE}"
    team.approved(article)
    team.scribe.propose(REFUNDS_REVISED)
    page = browse(team.mina, "/s/support/queue")
    expect_open(page, REFUNDS_REVISED)
    page.keyboard.press("m")
    expect(page.get_by_role("radio", name=REFUNDS)).to_be_checked()
    assert_accessible(page)
    text, drawn = page.get_by_label("The article as it will read"), article.replace("\r", "")
    page.get_by_role("radio", name="None").check()
    expect(text).to_have_value(f"{drawn}\n\n{REFUNDS_REVISED}")
    page.get_by_role("radio", name=slow).check()
    page.reload()
    expect(text).to_have_value(drawn.replace(slow, REFUNDS_REVISED))
    text.fill(f"{text.input_value()} Ask us.")
    expect(page.get_by_role("radio", name=REFUNDS)).to_be_disabled()
    text.press("Control+Enter")
    expect_toast(page, "Corrected")
    assert Claim.objects.get(live=True).statement == f"{article.replace(slow, REFUNDS_REVISED)} Ask us."


def test_a_digit_chooses_the_counterpart_that_a_ruling_names(browse, team, assert_accessible):
    near, far = team.approved(REFUNDS), team.approved("A refund to a card takes about a week.")
    team.scribe.propose(REFUNDS_REVISED)
    page = browse(team.mina, "/s/support/queue")
    expect(page.locator(".counterpart:visible mark")).to_have_text(["ten working days", "five working days"])
    assert_accessible(page)
    page.keyboard.press("2")
    expect(page.locator(".counterpart:visible")).to_contain_text("about a week")
    page.keyboard.press("o")
    wait_until(Claim.objects.exclude(replaces=None).exists, "the held decision")
    assert [team.mina.read(claim)["state"] for claim in (near, far)] == ["validated", "superseded"]


def test_a_long_claims_counterparts_arrive_after_its_card(browse, team):
    team.scribe.propose("Owls hunt at dusk. " * 250 + REFUNDS_REVISED)
    team.approved(REFUNDS)
    page = browse(team.mina, "/s/support/queue")
    expect(page.locator(".counterpart mark")).to_have_text(["ten working days", "five working days"])
    page.keyboard.press("!")
    expect_toast(page, "Dispute opened")
