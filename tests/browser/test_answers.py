from playwright.sync_api import expect

from tests.browser.steps import expect_open, expect_toast, let_held_decisions_go
from tests.cast import ok
from tests.retrieval.conftest import stock  # noqa: F401
from tests.teaching.conftest import MISSED, desk  # noqa: F401


def test_questions_are_checked_by_key_and_a_slip_is_taken_back(queue, desk, assert_accessible, browse):  # noqa: F811
    for body, served in [("Is a refund quick?", "refunds"), (MISSED, None), ("Who won?", None)]:
        ok(desk.report(body, served))
    for tab in ("", "/gaps", "/examples"):
        assert_accessible(browse(desk.team.mina, f"/s/support/answers{tab}"))
    page = queue("/s/support/answers")
    page.keyboard.press("n")
    expect_toast(page, "Nothing should answer: Is a refund quick?")
    page.keyboard.press("u")
    expect_open(page, "Is a refund quick?")
    page.keyboard.press("a")
    expect_open(page, MISSED)
    page.keyboard.press("e")
    page.keyboard.type("warehouse delivery")
    with page.expect_response("**/answers/articles*"):
        page.clock.fast_forward(300)
    expect(page.locator(".option").first).to_have_text("Shipping")
    page.keyboard.press("Control+Enter")
    expect_open(page, "Who won?")
    page.keyboard.press("n")
    expect(page.locator("#detail")).to_contain_text("end of this round")
    assert desk.examples() == []
    let_held_decisions_go(page)
    taught = {each["question"]: each["article"] for each in desk.examples()}
    assert taught == {"Is a refund quick?": "refunds", MISSED: "shipping", "Who won?": None}
    assert_accessible(browse(desk.team.ada, "/s/support/answers/quality"))


def test_a_waiting_proposal_does_not_draw_the_answers_page_again(browse, team):
    team.scout.propose("The office closes at six.")
    page = browse(team.ada, "/s/support/answers")
    page.get_by_label("Keep them for").fill("7")
    # Our listener runs after the page's own, which would have begun its redraw by then.
    is_busy = page.evaluate("""() => new Promise((resolve) => {
        const main = document.querySelector("main");
        document.addEventListener("htmx:afterRequest", () => resolve(main.ariaBusy), { once: true });
        htmx.trigger("#counts", "refresh");
    })""")
    assert is_busy == "false"
    expect(page.get_by_label("Keep them for")).to_have_value("7")


def test_it_does_draw_an_empty_queue_again(browse, team):
    page = browse(team.mina, "/s/support/queue")
    team.scout.propose("The office closes at six.")
    page.evaluate("htmx.trigger('#counts', 'refresh')")
    expect_open(page, "The office closes at six.")
