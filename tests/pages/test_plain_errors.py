"""An error names what the form shows, and not the API's field."""

import pytest

from tests.pages.reading import SCRIPTED, url_of, words

EDIT = {"do": "correct", "reason": "Tidied"}


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"do": "reject", "basis": " "}, "Your reason: Say why you reject it"),
        ({"do": "defer", "basis": "Later", "until": "2001-01-01"}, "Back in the queue on: Choose a time"),
        ({**EDIT, "segment": "eu west"}, "Segment: Use letters, digits"),
        ({**EDIT, "audience": "selected"}, "Those named: Name somebody if the audience is “Its author and"),
        ({**EDIT, "audience": "selected", "shared_with": "zoe"}, "Those named: Not a member"),
        ({**EDIT, "audience": "public"}, "The lesson: An exportable claim needs"),
        ({**EDIT, "freshness_mode": "not_applicable"}, "Goes stale: Fill in “If never, why”"),
        ({**EDIT, "freshness_mode": "event"}, "Goes stale: “When a source changes” needs"),
    ],
)
def test_a_refused_form_names_its_own_fields(team, sent, message):
    claim = team.scout.propose("Refunds take 5 days.")
    reply = team.mina.browser().post(url_of(claim), {"claim": claim["id"], **sent}, headers=SCRIPTED)
    assert (reply.status_code, reply.text[: len(message)]) == (400, message)


def test_a_segment_that_cannot_be_is_explained_beside_its_field(team):
    reply = team.ada.browser().get("/s/support/policy", {"segment": "eu west"})
    assert "with no spaces" in words(reply)
    assert 'value="eu west" aria-invalid="true"' in reply.text


def test_a_page_that_cannot_be_shown_does_not_speak_of_saving(team):
    said = words(team.mina.browser().get("/s/support/queue", {"after": "x"}))
    assert "could not be shown" in said and "saved" not in said
