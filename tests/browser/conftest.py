"""Chromium, driven against the product's pages on a live server."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import QUEUE
from tests.programs import program

PATIENCE_MS = 15_000
expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, so it stops when these tests are over.
@pytest.fixture(scope="package")
def chromium(django_db_setup):
    path = program("chromium", "chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser
        browser.close()


@pytest.fixture
def open_window(chromium):
    """`open_window(base_url, **options)` is a page in a browser profile of its own.

    A script error or a breach of the content security policy on any of them fails the test.
    """
    contexts, problems = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def opened(base_url, **options):
        options.setdefault("viewport", {"width": 1440, "height": 900})
        contexts.append(chromium.new_context(base_url=base_url, **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", note)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def browse(chromium, live_server, transactional_db, team, open_window):
    """`browse(team.mina, "/s/support/queue")` is a page, logged in as that person. Options go to Playwright."""

    def as_person(person, path, **options):
        page = open_window(live_server.url, **options)
        if person:
            session = person.browser().cookies["sessionid"].value
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(path)
        return page

    return as_person


@pytest.fixture
def assert_accessible():
    """Fails on any serious or critical finding of axe, in the light theme or the dark."""

    def check(page):
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            findings = [
                (scheme, page.url, violation["id"], node["html"][:200], node["failureSummary"])
                for violation in Axe().run(page).response["violations"]
                if violation["impact"] in ("serious", "critical")
                for node in violation["nodes"]
            ]
            assert findings == []

    return check


@pytest.fixture
def queue(browse, team):
    """Mina's queue, on a clock that stands still until the test moves it."""

    def opened(path=QUEUE, **options):
        page = browse(team.mina, path, **options)
        page.clock.install(time=0)
        page.clock.pause_at(1000)
        return page

    return opened
