"""A reviewer who presses keys, clicks and reloads at random, on a network that delays and reorders.

A watcher in the page notes what was on screen at each key and click. It reads nothing of the scripts' state.
"""

import json
import random

import pytest
from playwright.sync_api import expect

from governance.models import Claim, Event
from kbportal.pages.cards import DEFERRALS, REJECTIONS
from tests.browser.steps import QUEUE, SlowNetwork, flood

STEPS = 50
WORDS = ("a", "14", "2", "and", "joke", "extra", "bad", "dear", "quad", "usual", "Xmas")
ACTIONS = {"Approve": "approved", "Reject": "rejected", "Defer": "deferred"}
COMMON = {"Reject": REJECTIONS, "Defer": DEFERRALS}

WATCHER = """
const seen = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const titles = (rows) => rows.map((row) => row.querySelector(".row-link").textContent);
const screen = () => ({
  card: seen("#detail .item:not([inert]) .claim-text .prose")[0]?.textContent.trim(),
  highlighted: titles(seen(".row:has([aria-current])"))[0],
  listed: titles(seen(".split-list .row")),
  ticked: titles(seen(".row:has(> :checked)")),
  count: seen(".bulk-count [data-selected]")[0]?.textContent ?? "0",
  panel: seen(".panel[open] > summary")[0]?.firstChild.textContent,
  bulk: seen(".bulk-bar .panel[open]").length > 0,
  typed: seen(".panel[open] textarea")[0]?.value.trim() ?? "",
});
let before, meant;
const note = () => console.debug(JSON.stringify({ meant, before, after: screen() }));
const look = () => ([before, meant, window.meant] = [screen(), window.meant, undefined]);
addEventListener("keydown", ({ key }) => key === "Control" || look(), true);
addEventListener("keydown", ({ key }) => key === "Control" || note());
addEventListener("mouseup", look, true);
addEventListener("click", ({ isTrusted }) => isTrusted && note());
// After the page's own listener, which takes a decided row off the list.
addEventListener("load", () => document.addEventListener("submit", note, true));
"""


class Reviewer:
    def __init__(self, page, seed, colleague):
        self.page, self.random, self.colleague = page, random.Random(seed), colleague
        self.network = SlowNetwork(page, slow=False)
        self.moments, self.overtaken = [], set()
        page.on("console", lambda said: said.type == "debug" and self.moments.append(json.loads(said.text)))
        page.add_init_script(WATCHER)
        page.reload()

    def play(self):
        moves = {
            self.approve: 8,
            self.move: 5,
            self.write: 6,
            self.common_reason: 2,
            self.undo: 2,
            self.tick: 1,
            self.escape: 1,
            self.click: 4,
            self.change_network: 3,
            self.deliver: 3,
            self.wait: 2,
            self.reload: 2,
            self.be_overtaken: 1,
        }
        for move in self.random.choices(list(moves), list(moves.values()), k=STEPS):
            move()
            # Left to chance, most keys would be typed into a panel that was never closed.
            if self.random.random() < 0.4:
                self.wait()
                self.escape()
        self.reload()
        self.wait()

    def press(self, key, meant):
        self.page.evaluate("meant => { window.meant = meant }", meant)
        self.page.keyboard.press(key)

    def approve(self):
        self.hurry()
        for _ in range(self.random.choice((1, 1, 3))):
            self.press("a", "approve")
        if self.random.random() < 0.3:
            self.press("Control+Enter", "send")

    def move(self):
        self.page.keyboard.type(self.random.choice(("j", "j", "k", "jj")))

    def hurry(self):
        """Half of the time, asks for another card and does not wait for it."""
        if self.random.random() < 0.5:
            self.network.slow = True
            self.move()

    def write(self):
        self.hurry()
        sentence, cut = " ".join(self.random.sample(WORDS, 3)), self.random.randrange(6)
        self.page.keyboard.type(self.random.choice("rrdq") + sentence[:cut])
        self.wait()
        self.page.keyboard.type(sentence[cut:])
        # It is in a field, whole, unless there is none and the page shows as much.
        if not self.page.locator("#paused, .panel[open]:not(:has(textarea))").count():
            fields = self.page.locator(".panel[open] textarea").all()
            assert any(sentence in field.input_value() for field in fields), sentence
        self.random.choice((self.escape, self.send, self.send))()

    def common_reason(self):
        self.hurry()
        self.page.keyboard.type(self.random.choice(("r2", "r4", "d1")))
        self.press("Enter", "send")

    def send(self):
        self.press("Control+Enter", "send")

    def undo(self):
        self.press("u", "undo")

    def tick(self):
        self.page.keyboard.press("x")

    def escape(self):
        self.page.keyboard.press("Escape")

    def click(self):
        """At a place on the screen, whatever has come to lie there."""
        target, meant = self.random.choice(
            [(".row-link", "open"), ("[data-select]", "tick"), ("#detail [data-key=a]", "click")]
        )
        places = self.page.locator(f"{target}:visible").evaluate_all(
            "all => all.slice(0, 6).map((each) => each.getBoundingClientRect().toJSON())"
        )
        share = self.random.random()
        if places:
            place = places[int(share * len(places))]
            self.page.evaluate("meant => { window.meant = meant }", meant)
            self.page.mouse.click(place["x"] + 5, place["y"] + 5)

    def change_network(self):
        self.network.slow = True

    def deliver(self):
        share = self.random.random()
        if self.network.waiting:
            self.network.deliver(int(share * len(self.network.waiting)))

    def wait(self):
        self.network.recover()
        expect(self.page.locator("main:not([aria-busy=true]) #detail > :not([inert])")).to_be_visible()

    def reload(self):
        self.random.choice((self.page.reload, self.page.reload, lambda: self.page.goto(QUEUE)))()

    def be_overtaken(self):
        share = self.random.random()
        for claim in Claim.objects.filter(settled_state="proposed").order_by("id")[int(share * 4) :][:1]:
            self.colleague.try_review({"id": claim.digest}, "reject", "Raj was here")
            self.overtaken.add(claim.statement)


def verdicts_meant(screen, meant):
    """What a key or click decides, if it decides anything, by what the reviewer could see."""
    panel, typed = screen.get("panel"), screen["typed"]
    is_open_to = {"approve": not panel and not screen["ticked"], "click": not panel or screen["bulk"]}
    if is_open_to.get(meant) and screen.get("card"):
        return {(screen["card"], "approved", "")}
    if meant != "send" or panel not in ACTIONS:
        return set()
    if screen["bulk"]:
        return {(title, ACTIONS[panel], typed) for title in screen["ticked"]}
    by_digit = {str(number): reason for number, reason in enumerate(COMMON[panel], 1)}
    return {(screen.get("card"), ACTIONS[panel], by_digit.get(typed, typed))}


@pytest.mark.parametrize("seed", range(3))
def test_every_stored_verdict_was_meant_for_what_was_on_screen(browse, team, seed):
    flood(team.scout, 30)
    reviewer = Reviewer(browse(team.mina, QUEUE), seed, team.raj)
    reviewer.play()

    announced, sent_in_bulk = set(), set()
    for moment in reviewer.moments:
        before, after, meant = moment["before"], moment["after"], moment.get("meant")
        assert before["count"] == str(len(before["ticked"])), moment
        if before.get("card") in before["listed"]:
            assert before["highlighted"] == before["card"], moment
        verdicts = verdicts_meant(before, meant)
        if before["bulk"] and meant == "send":
            sent_in_bulk |= verdicts
        elif gone := set(before["listed"]) - set(after["listed"]):
            assert gone == {title for title, _, _ in verdicts}, moment
            announced |= verdicts
        if meant == "undo":
            back = set(after["listed"]) - set(before["listed"])
            announced = {verdict for verdict in announced if verdict[0] not in back}

    events = Event.objects.filter(actor__name="mina", action__in=ACTIONS.values())
    stored = [(event.claim.statement, event.action, event.basis) for event in events]
    assert len(stored) == len(set(stored)) >= 2
    assert set(stored) <= announced | sent_in_bulk
    assert {verdict for verdict in announced if verdict[0] not in reviewer.overtaken} <= set(stored)
    waiting = Claim.objects.filter(settled_state="proposed").order_by("id")
    expect(reviewer.page.locator(".row-link:visible")).to_have_text([claim.statement for claim in waiting])
