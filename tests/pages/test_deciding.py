"""Each form decides only what its page showed, and the page says truly what came of it."""

import pytest

from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, SOURCE
from tests.pages.reading import form_of, rows, url_of, words

TODAY, QUEUE, DISPUTES, STALE = (f"/s/support/{screen}" for screen in ("", "queue", "disputes", "stale"))


def open_form(person, path, do):
    """Draws the page now. Calling the result sends the form, and gives what the page then says."""
    browser = person.browser()
    form = form_of(browser.get(path), do)
    return lambda to=path, **typed: words(browser.post(to, form | {"basis": "Checked"} | typed, follow=True))


def test_no_form_approves_a_claim_that_was_deferred_meanwhile(team):
    team.set_policy(required_approvals=2)
    claim = team.mina.approve(team.scout.propose(REFUNDS))
    own_page, bulk = open_form(team.raj, url_of(claim), "approve"), open_form(team.raj, QUEUE, "approve")
    team.mina.review(claim, "defer", "Legal must check")
    for said in (own_page(), bulk(selected=claim["id"])):
        assert "mina deferred this claim (“Legal must check”)" in said
    assert team.row(claim).state == "deferred"


def test_uphold_does_not_close_an_objection_that_came_after_the_page(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict")
    uphold = open_form(team.raj, DISPUTES, "uphold")
    team.scribe.endorse(claim, "contradict")
    assert "scribe objected to this claim" in uphold()
    assert team.row(claim).contradictions == 2


@pytest.mark.parametrize("do", ["revoke", "narrow"])
def test_a_ruling_on_two_rivals_is_refused_once_either_has_changed(team, do):
    first = team.approved(DEPLOYS)
    second = team.approved(PARKING, conflicts_with=[first["id"]])
    rule = open_form(team.raj, DISPUTES, do)
    team.mina.review(first, "revoke")
    assert "Not saved. Since you saw it, mina" in rule(claim=second["id"], segment=["north", "south"])
    assert team.row(second).state == "validated"


def test_a_stale_group_is_decided_as_it_was_drawn(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.scribe.report_change(SOURCE)
    reconfirm = open_form(team.raj, STALE, "reconfirm")
    team.critic.report_change(SOURCE)
    assert "critic reported a change" in reconfirm(selected=claim["id"])
    assert team.row(claim).state == "stale"

    revoke = open_form(team.raj, STALE, "revoke")
    team.mina.review(claim, "reconfirm")
    revoke(selected=claim["id"])
    assert team.row(claim).state == "validated"


def test_a_claim_with_two_changed_sources_is_listed_under_both_and_never_cleared_unseen(team):
    both = team.approved(REFUNDS, refs=["https://example.com/delivery", "https://example.com/tax"])
    one = team.approved(DEPLOYS, refs=["https://example.com/tax"])
    for name in ("delivery", "tax"):
        team.scribe.report_change(f"https://example.com/{name}")
    page = team.raj.browser().get(STALE)
    assert rows(page) == ["tax changed", "delivery changed"]
    assert "Also clears: delivery changed" in words(page)
    said = open_form(team.raj, STALE, "reconfirm")(
        f"{STALE}?group={page.context['group'].name}", everything="on"
    )
    assert "left for you to read" in said
    assert [team.row(claim).state for claim in (both, one)] == ["stale", "validated"]


def test_a_refused_row_is_not_listed_under_another_source(team):
    claim, other = (team.approved(text, refs=[f"doc:{n}"]) for n, text in enumerate((REFUNDS, DEPLOYS)))
    team.scribe.report_change("doc:0")
    raj = team.raj.browser()
    page = raj.get(STALE)
    team.scribe.report_change("doc:1")
    team.mina.review(claim, "revoke")
    form = form_of(page, "reconfirm") | {"basis": "Checked", "selected": claim["id"]}
    after = raj.post(f"{STALE}?group={page.context['group'].name}", form)
    assert [row.digest for row in after.context["rows"]] == [other["id"]]
    assert f"{REFUNDS} Since you saw it, mina revoked this claim" in words(after)
