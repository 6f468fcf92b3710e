import pytest

from tests.governance.scenes import DEPLOYS, REFUND_QUESTION, REFUNDS
from tests.pages.reading import words

PLAYGROUND = "/s/support/playground"


@pytest.mark.parametrize(
    ("fields", "approved", "reason"),
    [
        ({"sensitivity": "sensitive"}, True, "It is sensitive."),
        ({"scope": "support/eu"}, True, "It is in the segment eu."),
        ({"for_customers": False}, True, "It is internal."),
        ({}, False, "It is waiting for review."),
    ],
)
def test_a_reviewer_is_told_which_claim_would_have_answered_and_why_it_may_not(
    team, fields, approved, reason
):
    team.approved(DEPLOYS)
    (team.approved if approved else team.scout.propose)(REFUNDS, **fields)
    said = words(team.raj.browser().post(PLAYGROUND, {"body": REFUND_QUESTION}))
    assert f"{REFUNDS} {reason}" in said
    assert "reaches the least score" not in said
    assert REFUNDS not in words(team.raj.browser().post(PLAYGROUND, {"body": "Who won the regatta?"}))
    team.raj.grant("contributor")
    assert REFUNDS not in words(team.raj.browser().post(PLAYGROUND, {"body": REFUND_QUESTION}))


def test_a_segment_that_does_not_exist_is_flagged(team):
    team.approved(REFUNDS, scope="support/eu")
    raj = team.raj.browser()
    for path in (PLAYGROUND, f"{PLAYGROUND}/briefing"):
        asked = {"body": REFUND_QUESTION, "task": REFUND_QUESTION}
        assert "There is no segment “ue”" in words(raj.post(path, asked | {"segment": "ue"}))
        assert "There is no segment" not in words(raj.post(path, asked | {"segment": "eu"}))


def test_the_exact_output_is_exact(team):
    text = REFUNDS.replace("original", "origi\xadnal")
    team.approved(text)
    page = team.raj.browser().post(PLAYGROUND, {"body": REFUND_QUESTION})
    assert f"---\n{text}</pre>" in page.text
    assert "It holds invisible characters" in page.text


@pytest.mark.parametrize("asked", ["asia", "us"])
def test_a_claim_of_another_segment_is_passed_over_whichever_name_comes_first(team, asked):
    team.approved(REFUNDS, scope="support/eu")
    page = team.mina.browser().post(PLAYGROUND, {"body": REFUND_QUESTION, "segment": asked})
    assert "It is in the segment eu." in words(page)
