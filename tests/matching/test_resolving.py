import pytest

from tests.matching.helpdesk import ENGLISH, OTHER_LANGUAGES

REFUNDS_ONLY = {"refunds": ENGLISH["refunds"]}
UNRELATED = [
    "How do I feed a sourdough starter?",
    "What is the best way to bake sourdough bread at home?",
    "Who won the football match last night?",
    "Are you hiring engineers?",
    "hello",
    "?!",
    '" NEAR( * % \x00',
]


@pytest.mark.parametrize(
    "question", ["How do I get a refund?", "how long do refunds take?", "Can I get my money back?", "refund"]
)
def test_a_space_with_one_policy_serves_it_for_a_question_about_it(space_of, question):
    assert space_of(REFUNDS_ONLY).resolve(question) == "refunds"


@pytest.mark.parametrize("articles", [REFUNDS_ONLY, ENGLISH])
@pytest.mark.parametrize("question", UNRELATED)
def test_an_unrelated_request_gets_nothing(space_of, articles, question):
    assert space_of(articles).resolve(question) is None


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("How do I get a refund?", "refunds"),
        ("I forgot my password", "password"),
        ("I can't log in", "password"),
        ("Where can I track my order?", "shipping"),
        ("I need a copy of last month's bill", "invoices"),
        ("Please remove my profile and everything you know about me", "closing"),
    ],
)
def test_a_small_space_serves_the_right_one_of_its_articles(space_of, question, article):
    assert space_of(ENGLISH).resolve(question) == article


def test_a_one_line_claim_answers_its_question(space_of):
    lines = ["Refunds take five business days.", "Shipping takes two days.", "The office closes at six."]
    assert space_of({line: ("", line) for line in lines}).resolve("how long do refunds take?") == lines[0]


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("question", ["How do I get a refund?", "Can I get my money back?"])
def test_near_identical_articles_do_not_cancel_each_other_out(space_of, copies, question):
    title, text = ENGLISH["refunds"]
    twins = {f"refunds {n}": (title, text.replace("30 days", f"{31 + n} days")) for n in range(copies)}
    served = space_of(REFUNDS_ONLY | twins).resolve(question)
    assert served in {"refunds", *twins}


def test_two_good_articles_in_different_words_give_one_of_them(space_of):
    other = ("Getting a refund", "Write to us in the first month and we will refund what you paid.")
    assert space_of(ENGLISH | {"other": other}).resolve("How do I get a refund?") in {"refunds", "other"}


def test_an_answer_in_the_last_paragraph_of_a_long_article_is_found(space_of):
    filler = "\n\n".join(
        f"In week {week} the facilities team waters the plants, checks the meeting rooms, orders coffee and "
        "tidies the desks on every floor, and then reports to the office manager."
        for week in range(100)
    )
    handbook = (
        "Office handbook",
        f"{filler}\n\nA lost parking permit is replaced at reception for ten euros.",
    )
    assert (
        space_of(ENGLISH | {"handbook": handbook}).resolve("I lost my parking permit, what now?")
        == "handbook"
    )


@pytest.mark.parametrize(
    "request_",
    ["ERR_4012", "err-4012", "ERR4012", "I keep seeing ERR_4012 since this morning, any idea why?"],
)
def test_an_error_code_finds_the_one_article_that_holds_it(space_of, request_):
    codes = {str(n): ("", f"ERR_{n} means that the request failed.") for n in range(4013, 4050)}
    title, text = ENGLISH["shipping"]
    holder = (title, f"{text} An address that we cannot find shows ERR_4012.")
    assert space_of(ENGLISH | codes | {"shipping": holder}).resolve(request_) == "shipping"


def test_an_order_number_does_not_hide_the_question(space_of):
    assert space_of(ENGLISH).resolve("Order AB12345: how long do refunds take?") == "refunds"


def test_an_unknown_error_code_does_not_get_the_article_on_another(space_of):
    assert space_of({"known": ("", "ERR_4012 means that the card was declined.")}).resolve("ERR_7755") is None


def test_plain_words_find_an_alert_written_in_camel_case(space_of):
    alerts = {
        "KubePodCrashLooping": "The container dies, and is started again and again.",
        "KubePodNotReady": "A pod has been pending for more than fifteen minutes.",
        "NodeFilesystemAlmostFull": "The disk has less than five percent of its space left.",
    }
    runbooks = space_of({name: (name, text) for name, text in alerts.items()})
    assert runbooks.resolve("a pod keeps restarting in a crash loop") == "KubePodCrashLooping"


TICKET = """Hello support team,

I hope you are all doing well. We have been happy customers for three years, and the last parcel was delivered
to our new warehouse very quickly, with its tracking number and the invoice. My colleague has reset her password
and can sign in again, so thank you for that.

How long does a refund take?

Kind regards,
Dana Okafor
Head of Shipping and Delivery, Example Ltd
VAT number GB123456789

On Mon, 4 Jan 2027 at 09:12, Support <help@example.com> wrote:
> Did you forget your password? Choose Forgot password on the sign-in page.
> Is there anything else that we can do for you?
"""


@pytest.mark.parametrize("label", ["", "support"])
def test_a_long_ticket_gets_the_same_article_as_its_one_question(space_of, label):
    assert space_of(ENGLISH).resolve(TICKET, label) == "refunds"


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_articles_in_other_languages_are_found_only_for_matching_requests(space_of, language):
    articles, requests, unrelated = OTHER_LANGUAGES[language]
    for question, article in requests:
        assert space_of(articles).resolve(question) == article, question
        assert space_of({article: articles[article]}).resolve(question) == article, question
    for question in unrelated:
        assert space_of(articles).resolve(question) is None, question
