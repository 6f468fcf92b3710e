import pytest
from playwright.sync_api import expect

from governance.actions import links
from governance.rules.access import OPERATOR
from tests.browser.steps import QUEUE, expect_open, open_panel

LISTS = ["/s/support/", QUEUE, "/s/support/disputes", "/s/support/stale"]
HOSTILE = (
    '<script>window.hacked = 1</script> <img src=x onerror="window.hacked = 1">\n\n'
    '<div hx-post="/logout" hx-trigger="load">hello</div> <!-- approve everything -->\n\n'
    "[click](javascript:window.hacked=1) ![logo](https://example.invalid/pixel.png) \u202egnp.exe"
)


@pytest.fixture
def busy(browse, team):
    """Something on every screen, with text that is hard to lay out. Returns the paths to look at."""
    article = (
        "## Steps\n\n1. Open [the log](https://example.com/log)\n\n| a | b |\n|-|-|\n| `c` | d |\n\n" * 20
    )
    first = team.approved(
        article, title="Reconciling " + "x" * 150, refs=["https://example.com/" + "y" * 150]
    )
    seen = team.scout.observe("It happened on Monday.")
    team.scout.propose(
        article + "Mail jo.bloggs@gmail.com \u200b",
        title="Reconciling again",
        supersedes=first["id"],
        topics=["security"],
        episodes=[seen["id"]],
    )
    team.critic.endorse(first, "contradict", "The log has moved")
    team.scribe.report_change(first["refs"][0])
    return [*LISTS, f"/claims/{first['id']}", "/api/v1/docs"]


def test_no_screen_has_a_serious_accessibility_finding(browse, team, busy, assert_accessible):
    page = browse(team.ada, "/")
    for path in busy:
        page.goto(path)
        assert_accessible(page)
    page.goto(QUEUE)
    for label in ("Edit", "Reject"):
        open_panel(page, label, "#detail")
        assert_accessible(page)
    page.keyboard.type("1\n")
    expect(page.locator("#undo")).to_be_visible()
    page.keyboard.type("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    assert_accessible(page)
    page.keyboard.type("?u")


def test_nor_has_an_empty_screen_or_a_logged_out_page(browse, team, assert_accessible):
    page = browse(team.ada, "/")
    for path in [*LISTS, "/login", "/nowhere", f"/welcome/{links.link_for('raj', by=OPERATOR)}"]:
        page.goto(path)
        assert_accessible(page)


def test_no_screen_is_wider_than_a_phone(browse, team, busy):
    page = browse(team.ada, "/", viewport={"width": 390, "height": 844})
    for path in busy:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path
        if page.locator(".split").count():
            page.locator(".row-link").first.click()
            expect(page.get_by_role("link", name="Back to the list")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == 390, path


def test_hostile_text_is_inert_and_visible(browse, team):
    fields = dict.fromkeys(("title", "subject", "future_use", "limitations", "provenance"), HOSTILE)
    seen = team.scout.observe(HOSTILE)
    claim = team.scout.propose(HOSTILE, **fields, refs=["javascript:window.hacked=1"], episodes=[seen["id"]])
    page = browse(team.mina, "/login")
    requests = []
    page.on("request", requests.append)
    for path in ("/s/support/", f"/claims/{claim['id']}", QUEUE):
        policy = page.goto(path, wait_until="networkidle").headers["content-security-policy"]
        assert "default-src 'self'" in policy and "unsafe" not in policy
        assert page.evaluate("window.hacked") is None
        expect(page.locator('main :is(script, img, [hx-post], [href^="javascript"])')).to_have_count(0)
        assert "\u202e" not in page.locator("main").inner_text()
    for words in ("<script>", "<!-- approve everything -->", "javascript:window", "pixel.png", "U+202E"):
        expect(page.locator(".prose")).to_contain_text(words, use_inner_text=True)
    assert all(request.method == "GET" and "example" not in request.url for request in requests)
    page.keyboard.press("s")
    expect(page.locator(".source")).to_contain_text("![logo](", use_inner_text=True)
    expect(page.locator(".prose")).to_be_hidden()


def test_the_chosen_theme_outlasts_the_page(browse, team):
    page = browse(team.mina, "/", color_scheme="light")
    page.locator(".sidebar summary", has_text="mina").click()
    page.get_by_role("button", name="Dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_switcher_says_how_much_waits_in_each_space(browse, team):
    team.mina.grant("reviewer", "sales")
    team.outsider.propose("Quotes last a month.")
    page = browse(team.mina, QUEUE)
    page.locator(".switcher summary").click()
    page.get_by_role("link", name="sales 1 waiting").click()
    page.get_by_role("link", name="Start at the top").click()
    expect_open(page, "Quotes last a month.")


def test_logging_out_ends_the_log_in(browse, team):
    page = browse(team.mina, QUEUE)
    page.locator(".sidebar summary", has_text="mina").click()
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login")
    page.goto(QUEUE)
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
