"""What a reviewer does again and again."""

from playwright.sync_api import expect

QUEUE = "/s/support/queue"


def expect_open(page, text):
    expect(page.locator("#detail .item:not([inert])")).to_contain_text(text)


def expect_toast(page, text):
    expect(page.locator("#toasts")).to_contain_text(text)


def open_panel(page, label, within="main"):
    page.locator(f"{within} .panel > summary", has_text=label).first.click()
    return page.locator(".panel[open]")


def decide(page, label, reason, button, within="main"):
    panel = open_panel(page, label, within)
    panel.locator("textarea").last.fill(reason)
    panel.get_by_role("button", name=button).click()


def let_held_decisions_go(page):
    """Needs `page.clock.install()`."""
    with page.expect_response("**/counts"):
        page.clock.fast_forward(5000)
