"""What a reviewer does again and again."""

from contextlib import suppress

from playwright.sync_api import Error, expect

from governance.actions.proposals import propose
from governance.rules.content import Proposal
from tests.cast import REQUIRED

QUEUE = "/s/support/queue"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def flood(agent, count):
    for number in range(count):
        proposal = Proposal(scope="support", statement=f"Shelf {number} is full.", **REQUIRED)
        propose(proposal, by=agent.caller, matches=[])


def expect_open(page, text):
    """Not among its counterparts, where the text of the claim that is still to open may stand already."""
    parts = page.locator(
        "#detail .item:not([inert]) :not(#counterparts, #counterparts *, :has(#counterparts))"
    )
    expect(parts.filter(has_text=text).first).to_be_attached()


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


class SlowNetwork:
    """While it is `slow`, what the page's scripts ask for waits until the test delivers it."""

    def __init__(self, page, slow=True):
        self.slow, self.waiting = slow, []
        page.route("**/s/support/**", self._arrive)

    def _arrive(self, route):
        self.waiting.append(route)
        if not self.slow or route.request.is_navigation_request():
            self.deliver(-1)

    def deliver(self, which=0):
        # The page may have given the request up.
        with suppress(Error):
            self.waiting.pop(which).continue_()

    def recover(self):
        self.slow = False
        while self.waiting:
            self.deliver()
