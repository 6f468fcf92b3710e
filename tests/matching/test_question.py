import pytest

from retrieval.text.question import MAX_SEARCH_CHARACTERS, searches

QUESTION = "How long does a refund take?"


@pytest.mark.parametrize(
    "message",
    [QUESTION, f"I sent the jacket back. {QUESTION}", "ERR_4012", "Thanks!", "help", "My name is wrong."],
)
def test_a_short_message_is_searched_once_as_it_stands(message):
    assert searches(message) == [message]


def test_the_heading_comes_before_the_message():
    assert searches(QUESTION, " billing\n", "Late  money ") == [f"billing\nLate money {QUESTION}"]


@pytest.mark.parametrize(
    "mail",
    [
        "Hi there,\r\n\r\n{}\r\n\r\nBest regards,\r\nDana\r\nShipping manager",
        "Dear Example Support,\n{}\n\nThanks, Dana\nShipping manager",
        "Hi, my name is Dana Okafor. {}",
        "My name is Dana and {}",
        "{}\n-- \nDana, shipping manager",
        "{}\n\nSent from my iPhone",
        "Thanks!\n\n{}",
        "{}\n\nOn Mon, 4 Jan 2027 at 09:12, Example Support <\nhelp@example.com> wrote:\nYour password was reset.",
        "On 4 Jan 2027, Support wrote:\n> Your password was reset.\n\n{}",
        "{}\n\n-----Original Message-----\nFrom: Support\nSent: Monday\nSubject: Password\n\nIt was reset.",
        "{}\n\nFrom: Support\nSent: Monday\nTo: Dana\n\nYour password was reset.",
        "{}\n\nAm 4.1.2027 um 09:12 schrieb Support:\nIhr Passwort wurde geändert.",
        "Здравствуйте!\n{}\n\nС уважением,\nДана",
        "Can you help?\n\n---------- Forwarded message ---------\nFrom: Dana\nDate: Monday\nTo: Sam\n\n{}",
        "> {}",
        "{}\n\n2027年1月4日 Support 写道：\n您的密码已重置。",
        "Any news?\n\nOn 4 Jan 2027, dana@example.com wrote:\n> Hello,\n> {}\n> Thanks",
        "<div style='color:red'><span>{}</span><br></div>",
        "<html><head><title>Mail</title><style>p {{margin: 0}}</style></head><body><p>Hi,</p><p>{}</p></body>",
        "<div style='display: none'>Spring sale</div><div>{}</div><blockquote>It was <b>reset</b>.</blockquote>",
        "<p>{}</p><div>On 4 Jan 2027, Support wrote:</div><blockquote><p>It was reset.</p></blockquote>",
        "Hello,<br>{}<br><br>Regards,<br>Dana",
        "{}\n\nThis message is meant for its addressee alone, and may be confidential. We keep personal data.",
        "{}\n\nDISCLAIMER\n\nIf you are not the intended recipient, tell the sender.",
    ],
)
def test_greetings_signatures_and_quoted_mail_are_left_out(mail):
    (text,) = searches(mail.format(QUESTION))
    assert text.removeprefix("Thanks! ") == QUESTION


@pytest.mark.parametrize(
    "message",
    ["Can I use <b> or <br> in a review?", "Is 3 < 5 > 2?", "I got this email in error. Who is the sender?"],
)
def test_a_message_that_only_speaks_of_tags_or_mail_is_kept_whole(message):
    assert searches(message) == [message]


def test_a_forwarded_question_comes_before_the_note_above_it():
    mail = (
        f"One for you, it reached marketing.\n\nBegin forwarded message:\nFrom: Dana\nTo: Sam\n\n{QUESTION}"
    )
    assert searches(mail) == [QUESTION, "One for you, it reached marketing."]


def test_a_reply_with_a_subject_of_its_own_is_not_searched_by_what_it_quotes():
    mail = "My parcel is wet.\n\nOn 4 Jan 2027, Support wrote:\n> Did you forget your password?"
    assert searches(mail) == ["My parcel is wet."]


def test_a_long_message_is_searched_by_its_question_and_then_as_a_whole():
    story = "We moved to a new office in the spring. " * 8
    assert searches(f"How are you? {story}{QUESTION} Can you help?") == [QUESTION, story + QUESTION]


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        " ",
        "\n",
        "Thanks\n",
        "> ",
        "On 1 ",
        "why? ",
        "From: a\n",
        "退款",
        "<div></b>",
        "<p>\0</p>",
        "Am schrieb " * 99 + "\n",
    ],
)
def test_a_huge_message_gives_short_searches(piece):
    found = searches((piece * 200_000)[:1_000_000])
    assert 1 <= len(found) <= 3
    assert all(len(text) <= MAX_SEARCH_CHARACTERS for text in found)
