from datetime import timedelta

import pytest

from governance.rules.admission import Cause
from governance.rules.history import EDITED, Action
from governance.rules.states import State
from kbportal.pages import vocabulary
from kbportal.templatetags.words import duration


def test_every_stored_name_has_plain_words():
    assert set(vocabulary.STATES) == set(State)
    assert set(vocabulary.CAUSES) == set(Cause)
    assert set(vocabulary.ACTIONS) == {*Action, EDITED}


@pytest.mark.parametrize(
    ("span", "words"),
    [
        (timedelta(seconds=20), "under a minute"),
        (timedelta(hours=1), "1 hour"),
        (timedelta(days=7, seconds=-5), "7 days"),
        (timedelta(days=45), "45 days"),
        (timedelta(days=400), "13 months"),
        (timedelta(days=1100), "3 years"),
    ],
)
def test_spans_read_in_one_unit(span, words):
    assert duration(span) == words


def test_screening_names_fields_as_the_card_does(team):
    mail = "Write to jo.bloggs@gmail.com"
    claim = team.scout.propose(mail, future_use=mail, title=mail)
    text = team.mina.browser().get(f"/claims/{claim['id']}").text
    for place in ("the text", "“Useful when”", "the title"):
        assert f"email address in {place}" in text
