"""Each form decides only what its page showed, and the page says truly what came of it."""

import pytest
from django.utils import timezone

from governance.actions import upkeep
from governance.queries import figures
from governance.queries.verification import faults
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, REFUNDS_REVISED, SOURCE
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


def test_correcting_one_of_two_rivals_leaves_the_other_disputed(team):
    first = team.approved("A battery lasts ten hours.")
    second = team.approved("A battery lasts four hours.", conflicts_with=[first["id"]])
    third = team.critic.endorse(team.approved(DEPLOYS), "contradict", rival=first["id"])
    corrected = team.raj.correct(first, statement="A battery lasts twelve hours.")
    assert [team.raj.read(claim)["state"] for claim in (corrected, second, third)] == [
        "corrected",
        "disputed",
        "disputed",
    ]
    assert team.raj.read(second)["rivals"] == [corrected["id"]]
    assert "four hours" not in team.reader.resolve("How long does a battery last? Four hours?").text
    assert "twelve hours" in words(team.raj.browser().get(DISPUTES))
    assert list(faults(team.row(first).space_id)) == []


def test_the_first_of_two_approvals_is_not_announced_as_approved(team):
    team.set_policy(required_approvals=2)
    claim = team.scout.propose(REFUNDS)
    assert 'data-hold="Approval 1 of 2"' in team.mina.browser().get(QUEUE).text
    said = open_form(team.mina, QUEUE, "approve")(selected=claim["id"])
    assert "Your approval is recorded on 1 claim; another is needed." in said
    assert "Approved 1" not in said
    assert 'data-hold="Approved"' in team.raj.browser().get(QUEUE).text


def test_a_ruling_that_waits_for_a_second_approval_shows_on_the_dispute(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict")
    team.set_policy(required_approvals=2)
    uphold = open_form(team.raj, DISPUTES, "uphold")
    correction = team.mina.correct(claim, statement=PARKING)
    assert "Not saved" in uphold()
    for person, told in ((team.mina, "You have made this very correction"), (team.raj, "Approve that one")):
        said = open_form(person, DISPUTES, "correct")(statement=PARKING, reason="Again")
        assert "mina has corrected it, and that waits for another approval" in said
        assert told in said
        assert correction["id"] not in said


def test_edit_and_approve_is_no_rejection(team):
    claim = team.scout.propose(REFUNDS)
    approve = open_form(team.raj, url_of(claim), "approve")
    team.mina.correct(claim, statement=REFUNDS_REVISED)
    said = approve()
    assert "mina edited this claim and approved the new wording" in said
    assert "1 approved, 0 rejected" in said
    assert "rejected" not in said.replace("0 rejected", "").lower()
    assert "mina edited it" in team.raj.try_review(claim, "approve").json()["detail"]
    assert figures.count(team.row(claim).space_id, timezone.now())["by_author"][team.scout.actor.id] == {
        "approved": 1
    }

    similar = words(team.raj.browser().get(url_of(team.scribe.propose(f"{REFUNDS} Always."))))
    assert "Turned down" not in similar
    assert "Rejected" not in similar


def test_a_claim_that_is_disputed_and_stale_is_said_to_need_both(team):
    claim = team.critic.endorse(team.approved(REFUNDS, refs=[SOURCE]), "contradict")
    team.scribe.report_change(SOURCE)
    upkeep.mark_withheld(team.row(claim).id)
    assert "as it is also stale, reconfirm" in words(team.raj.browser().get(DISPUTES))
    assert "not quoted until it is reconfirmed" in open_form(team.raj, DISPUTES, "uphold")()


def test_within_a_kind_of_work_today_puts_first_what_customers_ask_for_most(team):
    claims = [team.critic.endorse(team.approved(text), "contradict") for text in (DEPLOYS, REFUNDS)]
    upkeep.count_requests({team.row(claims[1]).id: 40})
    assert rows(team.raj.browser().get(TODAY)) == [REFUNDS, DEPLOYS]


def test_an_internal_claim_is_not_said_to_be_withheld_from_customers(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict")
    upkeep.mark_withheld(team.row(claim).id)
    team.raj.review(claim, "unpublish")
    assert "Withheld from customers" not in words(team.raj.browser().get(TODAY))
