"""Where a question stands shows in the list, on the card, and on the revision that it led to."""

from tests.cast import Member, ok
from tests.pages.reading import url_of, words

QUEUE = "/s/support/queue"


def say(member, claim, text):
    ok(member.post(f"/claims/{claim['id']}/comments", {"text": text}))


def test_the_row_and_the_card_say_whether_a_question_has_its_answer(team):
    claim = team.scout.propose("Refunds take 5 days.")

    def marks():
        said = words(team.raj.browser().get(QUEUE))
        return said.count("Awaits an answer"), said.count("Answered")

    assert marks() == (0, 0)
    say(team.mina, claim, "Working days?")
    assert marks() == (2, 0)
    say(team.scout, claim, "Yes.")
    assert marks() == (0, 2)


def test_a_revision_shows_reviewers_what_was_said_of_its_earlier_versions(team):
    first = team.scout.propose("Refunds take 5 days.")
    say(team.mina, first, "Do weekends count?")
    say(team.scout, first, "They do not.")
    revision = team.scout.propose("Refunds take 5 working days.", supersedes=first["id"])
    said = words(team.raj.browser().get(QUEUE))
    assert said.index("Do weekends count?") < said.index("They do not.")

    team.raj.approve(revision)
    said = words(Member("theo", "person", "reader").browser().get(url_of(revision)))
    assert "5 working days" in said and "weekends" not in said
