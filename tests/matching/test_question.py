import pytest

from retrieval.text.question import MAX_SEARCH_CHARACTERS, searches

QUESTION = "How long does a refund take?"


@pytest.mark.parametrize(
    "message", [QUESTION, f"I sent the jacket back. {QUESTION}", "ERR_4012", "Thanks!", "help"]
)
def test_a_short_message_is_searched_once_as_it_stands(message):
    assert searches(message) == [message]


def test_the_heading_comes_before_the_message():
    assert searches(QUESTION, " billing\nLate money ") == [f"billing Late money {QUESTION}"]


@pytest.mark.parametrize(
    "mail",
    [
        "Hi there,\r\n\r\n{}\r\n\r\nBest regards,\r\nDana\r\nShipping manager",
        "Dear Example Support,\n{}\n\nThanks, Dana\nShipping manager",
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
    ],
)
def test_greetings_signatures_and_quoted_mail_are_left_out(mail):
    (text,) = searches(mail.format(QUESTION))
    assert text.removeprefix("Thanks! ") == QUESTION


def test_a_long_message_is_searched_by_its_question_and_then_as_a_whole():
    story = "We moved to a new office in the spring. " * 8
    assert searches(f"How are you? {story}{QUESTION} Can you help?") == [QUESTION, story + QUESTION]


@pytest.mark.parametrize("piece", ["a", " ", "\n", "Thanks\n", "> ", "On 1 ", "why? ", "From: a\n", "退款"])
def test_a_huge_message_gives_short_searches(piece):
    found = searches(piece * 200_000)
    assert 1 <= len(found) <= 2
    assert all(len(text) <= MAX_SEARCH_CHARACTERS for text in found)
