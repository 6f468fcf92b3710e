from playwright.sync_api import expect


def test_the_form_asks_about_a_live_version_before_it_erases_anything(browse, team, assert_accessible):
    first = team.approved("Refunds need a receipt.")
    old = team.mina.correct(first, statement="For refunds, rign Jo Bloggs.")
    live = team.mina.correct(old, statement="For refunds, ring Jo Bloggs.")
    page = browse(team.ada, f"/claims/{old['id']}")
    page.locator("summary", has_text="Redact").click()
    page.get_by_label("Why must it be erased?").fill("It names a customer")
    page.get_by_role("button", name="Erase it for good").click()
    expect(page.get_by_label("Keep the live version")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Erase the live version too").check()
    page.get_by_role("button", name="Erase it for good").click()
    expect(page.get_by_text("Redacted, with 2 other versions")).to_be_visible()
    assert team.ada.read(live)["redacted"]
