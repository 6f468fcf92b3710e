from retrieval.models import Question
from tests.cast import Member, ok
from tests.teaching.conftest import MISSED

CHECK, GAPS, QUALITY, EXAMPLES = (
    f"/s/support/answers{tab}" for tab in ("", "/gaps", "/quality", "/examples")
)
VOUCHERS = ["Do you sell vouchers?", "Can I buy a voucher from you?", "Where can I buy vouchers?"]


def test_with_nothing_kept_the_page_says_what_would_be_and_only_an_admin_turns_it_on(desk, team):
    assert "card numbers masked" in (page := team.mina.browser().get(CHECK).text) and "Turn on" not in page
    assert team.mina.browser().post(CHECK, {"days": 30}).status_code == 403
    team.ada.browser().post(CHECK, {"days": 30})
    assert ok(team.ada.get("/policy?scope=support"))["keep_questions_days"] == 30


def test_the_card_has_the_report_what_was_served_and_the_next_best(keeping, team):
    keeping.ask(MISSED)
    ok(keeping.report("<i>Is a refund quick?", "refunds", note="<b>Too vague"))
    page = team.mina.browser().get(CHECK)
    assert page.context["served"].key == "refunds" and len(page.context["next_best"]) == 3
    assert "&lt;b&gt;Too vague" in page.text and "<i>" not in page.text


def test_a_question_of_another_space_cannot_be_opened_or_taught(keeping, team):
    keeping.ask(MISSED)
    stranger, pk = Member("sam", "person", "admin", space="sales").browser(), Question.objects.get().id
    assert "courier" not in stranger.get(f"/s/sales/answers?item={pk}").text
    assert "courier" not in stranger.get(f"/s/sales/propose?question={pk}").text
    assert stranger.post("/s/sales/answers", {"question": pk, "article": "none"}).status_code == 404


def gaps(browser):
    return [(gap["asked"], {each.text for each in gap["shown"]}) for gap in browser.get(GAPS).context["gaps"]]


def test_gaps_are_grouped_by_meaning_and_close_when_taught_or_written(keeping, team, stock):
    for text in [MISSED, MISSED, *VOUCHERS, "I forgot my password"]:
        keeping.ask(text)
    browser = team.mina.browser()
    assert gaps(browser) == [(3, set(VOUCHERS)), (2, {MISSED})]
    pk = Question.objects.get(text=MISSED).id
    form = browser.get(f"/s/support/propose?question={pk}").text
    assert f'value="{MISSED}"' in form and "data-switch checked" in form
    writer = Member("wes", "person", "contributor").browser()
    assert "courier" not in writer.get(f"/s/support/propose?question={pk}").text
    browser.post(GAPS, {"question": pk, "article": "shipping"})
    assert (gaps(browser), keeping.ask(MISSED)) == ([(3, set(VOUCHERS))], "shipping")
    stock({"vouchers": ("Buying a voucher", "We sell vouchers at the checkout.")})
    assert gaps(browser) == []


def test_quality_scores_each_example_without_itself_and_an_admin_sets_the_floor(desk, team):
    browser = team.ada.browser()
    desk.teach({MISSED: "shipping", "Who won the match?": None})
    alone = browser.get(QUALITY).context
    assert (alone["examples"], alone["now"].right, alone["now"].wrong) == (2, 0, 0)
    desk.teach({"Your courier has left the box with my neighbours": "shipping"})
    together = browser.get(QUALITY).context
    assert (together["now"].right, together["before"].right) == (1, 0)
    assert team.mina.browser().post(QUALITY, {"min_score": "0.5"}).status_code == 403
    browser.post(QUALITY, {"min_score": "0.5"})
    assert ok(team.ada.get("/policy?scope=support"))["min_score"] == 0.5


def test_the_playground_saves_what_it_shows_as_an_example(desk, team):
    browser = team.mina.browser()
    shown = browser.post("/s/support/playground", {"body": f"Hello,\n{MISSED}", "label": "post"})
    assert "Save as an example" in shown.text
    browser.post(
        EXAMPLES, {"question": shown.context["result"]["question"], "segment": "", "article": "shipping"}
    )
    assert [(each["question"], each["article"]) for each in desk.examples()] == [(MISSED, "shipping")]
    browser.post(EXAMPLES, {"delete": desk.examples()[0]["id"]})
    assert desk.examples() == []


def test_today_says_how_many_answers_were_reported_wrong_until_they_are_taught(desk, team):
    desk.report(MISSED)
    desk.report(MISSED, by=team.scout)
    desk.report("How do I reset my password?", "password", "right")
    today = team.mina.browser().get("/s/support/").text
    assert "1 answer was reported wrong" in today and "You are done" not in today
    desk.teach({MISSED: "shipping"})
    assert "You are done" in team.mina.browser().get("/s/support/").text
