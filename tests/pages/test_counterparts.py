"""The card offers the rulings that fit, and no others."""

import re

import pytest

from kbportal.pages.cards import COMPARED_AT_ONCE
from tests.governance.scenes import PARKING, PRINTER, REFUNDS, REFUNDS_REVISED

QUEUE = "/s/support/queue"
REWORDED = "Within five working days, refunds are paid to the original card."
LABELS = ("Replace it", "Update the article", "Same as", "Conflicts")


def card(person, claim, **headers):
    return person.browser().get(f"{QUEUE}?item={claim['id']}", headers=headers).text


def offered(html):
    return [label for label in LABELS if re.search(rf"<(?:button|summary)[^>]*>{label}[<,]", html)]


@pytest.mark.parametrize(
    ("known", "proposed", "fields", "rulings"),
    [
        (REFUNDS, REFUNDS_REVISED, {}, ["Replace it", "Conflicts"]),
        (f"{REFUNDS} {PARKING}", REFUNDS_REVISED, {}, ["Update the article", "Conflicts"]),
        (REFUNDS, REFUNDS_REVISED, {"scope": "support/eu"}, ["Conflicts"]),
        (REFUNDS, REWORDED, {}, ["Same as"]),
        (REFUNDS, PRINTER, {}, []),
    ],
)
def test_a_card_offers_only_the_rulings_that_fit(team, known, proposed, fields, rulings):
    team.approved(known)
    claim = team.scribe.propose(proposed, **fields)
    assert offered(card(team.mina, claim)) == rulings


def test_the_differences_are_marked_and_the_sentences_stay_text(team):
    team.approved(REFUNDS.replace("card", "<i>card</i>"))
    html = card(team.mina, team.scribe.propose(REFUNDS_REVISED))
    assert "<mark>ten working days</mark>" in html and "<mark>five working days</mark>" in html
    assert "<i>card" not in html


def test_the_second_approver_is_offered_the_same_replacement(team):
    old = team.approved(PARKING)
    team.set_policy(required_approvals=2)
    claim = team.mina.review(team.scribe.propose(REFUNDS), "replace", other=old["id"])
    html = card(team.raj, claim)
    assert "Approve and replace" in html and f'name="other" value="{old["id"]}"' in html and PARKING in html
    assert "Approve and replace" not in card(team.mina, claim)


def test_a_long_claim_is_compared_afresh_after_its_card_is_drawn(team):
    claim = team.scribe.propose("Owls hunt at dusk. " * (COMPARED_AT_ONCE // 18) + REFUNDS_REVISED)
    team.approved(REFUNDS)
    assert 'hx-trigger="load' in card(team.mina, claim)
    later = card(team.mina, claim, **{"HX-Request": "true", "HX-Target": "counterparts"})
    assert "<mark>five working days</mark>" in later and 'hx-trigger="load' not in later


def test_rejecting_a_row_rejects_each_wording_that_it_showed(team):
    first, second = team.scout.propose(REFUNDS), team.scribe.propose(REWORDED)
    html = card(team.mina, first)
    assert "2 agents say this" in html and REWORDED in html
    shown = re.search(r'name="duplicate" value="([^"]+)', html)[1]
    team.mina.browser().post(QUEUE, {"do": "reject", "claim": first["id"], "basis": "No", "duplicate": shown})
    assert [team.mina.read(claim)["state"] for claim in (first, second)] == ["rejected", "rejected"]


def test_a_dispute_shows_reviewers_the_proposal_that_it_came_from(team):
    old = team.approved(REFUNDS)
    team.mina.review(team.scribe.propose(REFUNDS_REVISED), "conflicts", "", other=old["id"])
    assert REFUNDS_REVISED in team.raj.browser().get("/s/support/disputes").text
    team.raj.grant("reader")
    assert "ten working" not in team.raj.browser().get(f"/claims/{old['id']}").text
