import pytest
from playwright.sync_api import expect

from governance.models import Claim
from tests.browser.steps import decide, expect_open, expect_toast, open_panel

DISPUTES = "/s/support/disputes"
PRICES = "https://example.com/handbook/prices.md"


@pytest.fixture
def objected(browse, team):
    claim = team.approved("Refunds take 5 days.")
    seen = team.critic.observe("Ticket 12 was refunded after nine days.")
    team.critic.endorse(
        claim, "contradict", "They take longer", method="Read the ledger", episodes=[seen["id"]]
    )
    return claim


@pytest.fixture
def rivals(browse, team):
    first = team.approved("A token may send 100 requests a minute.")
    return first, team.approved("A token may send 900 requests a minute.", conflicts_with=[first["id"]])


def expect_no_disputes(page):
    expect(page.get_by_role("heading", name="No disputes")).to_be_visible()


@pytest.mark.parametrize(
    ("label", "button", "state"),
    [("Uphold", "Uphold the claim", "validated"), ("Revoke", "Revoke the claim", "retired")],
)
def test_a_dispute_shows_both_sides_and_is_ruled_on(browse, team, objected, label, button, state):
    page = browse(team.raj, DISPUTES)
    expect(page.locator(".side")).to_contain_text(["Approved by mina", "Ticket 12 was refunded"])
    expect(
        page.locator(
            "#detail :is(.panel[open], input:checked:not([data-switch]), .action-bar > * > .primary)"
        )
    ).to_have_count(0)
    decide(page, label, "I checked the ledger", button)
    expect_no_disputes(page)
    assert team.scout.read(objected)["state"] == state


def test_a_dispute_is_settled_by_a_correction(browse, team, objected):
    page = browse(team.raj, DISPUTES)
    panel = open_panel(page, "Correct")
    panel.locator("#edit-statement").fill("Refunds take up to 9 days.")
    panel.get_by_label("What did you change").fill("The ledger agrees with critic")
    panel.get_by_role("button", name="Save the correction").click()
    expect_no_disputes(page)
    assert Claim.objects.get(live=True).statement == "Refunds take up to 9 days."


def test_the_objector_is_asked_to_clarify(browse, team, objected):
    page = browse(team.raj, DISPUTES)
    panel = open_panel(page, "Ask")
    panel.get_by_label("critic").check()
    panel.get_by_label("Your question").fill("Which bank?")
    panel.get_by_role("button", name="Send the question").click()
    expect_open(page, "raj asked critic")
    assert [item["kind"] for item in team.critic.inbox()["items"]] == ["question"]


def test_two_rivals_are_both_kept_in_narrower_scopes(browse, team, rivals):
    page = browse(team.raj, DISPUTES)
    expect(page.locator(".row")).to_have_count(1)
    decide(page, "Keep both", "It depends on the plan", "Save the scopes")
    expect(page.locator(".panel[open]")).to_contain_text("Give each side a segment of its own")
    page.locator("#narrow-claim").fill("free")
    page.locator("#narrow-rival").fill("enterprise")
    page.get_by_role("button", name="Save the scopes").click()
    expect_no_disputes(page)
    kept = {(claim.segment, claim.statement[17:20], claim.state) for claim in Claim.objects.filter(live=True)}
    assert kept == {("free", "100", "corrected"), ("enterprise", "900", "corrected")}


def test_revoking_the_rival_clears_the_claim(browse, team, rivals):
    page = browse(team.raj, DISPUTES)
    decide(page, "Revoke the rival", "That was a trial limit", "Revoke that claim")
    expect_no_disputes(page)
    assert [team.scout.read(claim)["state"] for claim in rivals] == ["validated", "retired"]


def test_a_group_made_stale_by_one_file_is_reconfirmed_but_for_the_unticked(browse, team):
    plans = ("Team", "Solo", "Campus")
    claims = [team.approved(f"It costs ten.\n\nAsk sales about {p}.", title=p, refs=[PRICES]) for p in plans]
    team.scribe.report_change(PRICES)
    page = browse(team.raj, "/s/support/stale")
    expect(page.locator(".split-list .row")).to_contain_text(["prices.md changed"])
    page.locator(".peek summary", has_text="Solo").click()
    expect_open(page, "Ask sales about Solo.")
    page.get_by_label("Select all listed").check()
    page.get_by_role("checkbox", name="Solo").uncheck()
    decide(page, "Reconfirm", "Only the layout changed", "Reconfirm the selected")
    expect_toast(page, "Reconfirmed 2 claims.")
    assert [team.scout.read(claim)["state"] for claim in claims] == ["validated", "stale", "validated"]

    page.get_by_role("link", name="Correct").click()
    page.locator("#edit-statement").fill("It costs twelve.")
    page.get_by_label("What did you change").fill("The price rose")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator(".diff ins").first).to_have_text("twelve")
    expect(page.locator("#count-stale")).to_be_empty()
