import pytest

from governance.actions import members, upkeep
from governance.models import Claim
from governance.queries import workload
from governance.rules.access import OPERATOR
from tests.pages.reading import rows, words

TODAY, QUEUE, DISPUTES, STALE = (f"/s/support/{screen}" for screen in ("", "queue", "disputes", "stale"))
PRICES = "https://example.com/prices.md"


def listed(person, path, **query):
    return rows(person.browser().get(path, query))


def test_today_lists_work_in_order_of_harm(team, later):
    team.approved("Old.")
    later(days=91)
    team.scout.propose("Plain.")
    team.scout.retire(team.approved("Retiring."))
    team.set_policy("support/eu", required_approvals=2)
    team.raj.approve(team.scout.propose("Seconded.", scope="support/eu"))
    team.scout.propose("Guarded.", topics=["legal"])
    team.critic.endorse(team.approved("Disputed."), "contradict")
    withheld = team.approved("Withheld.", refs=[PRICES])
    team.scribe.report_change(PRICES)
    upkeep.mark_withheld(team.row(withheld).id)
    later(days=2)

    today = team.mina.browser().get(TODAY)
    assert rows(today) == ["Withheld.", "Disputed.", "Guarded.", "Seconded.", "Retiring.", "Plain.", "Old."]
    assert "The oldest proposal has waited 2 days" in words(today)
    assert workload.counts(team.mina.caller, "support") == (7, 4, 1, 2)


def test_provisional_claims_are_offered_for_a_look_but_are_not_work(auto):
    auto.scout.propose("Parcels leave at noon.")
    today = auto.mina.browser().get(TODAY)
    assert "You are done for today" in words(today)
    assert rows(today) == ["Parcels leave at noon."]


def test_what_waits_for_a_colleague_leaves_the_queue_until_no_colleague_is_left(team):
    team.set_policy(required_approvals=2)
    team.mina.approve(team.scout.propose("Seconded."))
    team.mina.propose("Her own.")
    assert listed(team.mina, QUEUE) == []
    assert listed(team.mina, QUEUE, show="others") == listed(team.raj, QUEUE) == ["Seconded.", "Her own."]
    for name in ("ada", "raj"):
        members.set_active(name, False, by=OPERATOR)
    assert listed(team.mina, QUEUE) == ["Seconded.", "Her own."]


def test_a_lowered_quorum_hands_the_item_back_to_its_approver(team):
    team.set_policy(required_approvals=2)
    team.mina.approve(team.scout.propose("Seconded."))
    team.set_policy(required_approvals=1)
    assert listed(team.mina, QUEUE) == ["Seconded."]


def test_a_deferred_item_returns_with_no_worker(team, later):
    team.mina.review(team.scout.propose("Later."), "defer")
    assert (listed(team.mina, QUEUE), listed(team.mina, QUEUE, show="deferred")) == ([], ["Later."])
    later(days=8)
    assert (listed(team.mina, QUEUE), listed(team.mina, QUEUE, show="deferred")) == (["Later."], [])


@pytest.mark.parametrize("few", [0, 100], ids=["walking the queue", "from the filter's index"])
def test_each_filter_narrows_the_queue(team, monkeypatch, few):
    monkeypatch.setattr("governance.db.filtering.FEW", few)
    team.approved("Decided, in Europe.", scope="support/eu", topics=["billing"], reviewer="mina")
    team.scout.propose("Not nested.", topics=["billing-old"])
    team.mina.propose("Her own.")
    team.mina.review(team.scout.propose("Put off."), "defer")
    team.scout.propose("In Europe.", scope="support/eu")
    team.scout.propose("Nested.", topics=["billing/refunds"])
    team.scribe.propose("For mina, 100%.", reviewer="mina")
    team.scout.propose("Guessed.", epistemic_status="inferred")
    assert listed(team.mina, QUEUE, scope="support/eu") == ["In Europe."]
    assert listed(team.mina, QUEUE, topic="billing") == ["Nested."]
    assert listed(team.mina, QUEUE, reason="unverified") == ["Guessed."]
    for query in ({"agent": "scribe"}, {"show": "asked"}, {"q": "% MINA"}):
        assert listed(team.mina, QUEUE, **query) == ["For mina, 100%."]
    assert listed(team.mina, QUEUE, show="others") == ["Her own."]
    assert listed(team.mina, QUEUE, show="deferred") == ["Put off."]
    assert listed(team.mina, QUEUE, agent="scribe", topic="billing") == []


@pytest.mark.parametrize("few", [0, 100])
def test_the_queue_is_searched_for_just_what_was_typed_in_any_letter_case(team, monkeypatch, few):
    monkeypatch.setattr("governance.db.filtering.FEW", few)
    team.scout.propose("Any parcel can go abroad.", title="International rates")
    team.scout.propose("Возврат (любой) занимает пять дней.")
    assert listed(team.mina, QUEUE, q="RAT inter") == ["International rates"]
    assert listed(team.mina, QUEUE, q="возврат (люб") == ["Возврат (любой) занимает пять дней."]
    assert listed(team.mina, QUEUE, q="internal") == listed(team.mina, QUEUE, q="parcel") == []


def test_a_refusal_of_a_decision_sent_while_leaving_is_shown_on_the_next_page(team):
    claim = team.raj.review(team.scout.propose("Refunds take 5 days."), "reject")
    browser = team.mina.browser()
    browser.post(
        QUEUE, {"do": "approve", "claim": claim["id"]}, headers={"KB-Held": "leaving", "HX-Request": "true"}
    )
    assert "raj rejected it" in words(browser.get(TODAY))


def test_upholding_one_of_two_rivals_brings_up_the_other(team):
    first = team.approved("It is red.")
    team.approved("Vans are blue.", conflicts_with=[first["id"]])
    assert listed(team.raj, DISPUTES) == ["It is red."]
    team.raj.review(first, "uphold")
    assert listed(team.raj, DISPUTES) == ["Vans are blue."]


def test_keeping_both_moves_both_or_neither(team):
    first = team.approved("It is red.")
    second = team.mina.approve(team.raj.propose("Vans are blue.", conflicts_with=[first["id"]]))
    form = {"do": "narrow", "claim": first["id"], "side": [first["id"], second["id"]], "basis": "By depot"}
    assert team.ada.browser().post(DISPUTES, {**form, "segment": ["north", ""]}).status_code == 400
    assert team.raj.browser().post(DISPUTES, {**form, "segment": ["north", "south"]}).status_code == 403
    assert Claim.objects.count() == 2


def test_stale_claims_are_grouped_by_cause_with_the_most_asked_for_first(team, later):
    old = team.approved("Old.")
    later(days=10)
    team.approved("Nearly.")
    later(days=81)
    premise = team.approved("Vans are blue.")
    team.approved("Paint is stocked.", depends_on=[premise["id"]])
    team.raj.correct(premise, statement="Vans are green.")
    team.approved("It costs ten.", refs=[PRICES])
    team.scribe.report_change(PRICES)
    upkeep.count_requests({team.row(old).id: 3})
    assert listed(team.mina, STALE) == [
        "Overdue",
        "prices.md changed",
        "A premise was replaced: Vans are blue.",
        "Due within 14 days",
    ]


def test_provisional_claims_go_stale_behind_their_own_filter(auto, later):
    auto.scout.propose("Parcels leave at noon.")
    later(days=91)
    assert listed(auto.mina, STALE) == []
    assert "Parcels leave at noon." in words(auto.mina.browser().get(STALE, {"show": "provisional"}))


def test_reconfirming_a_whole_group_leaves_what_lapsed_after_it_was_drawn(team, later):
    seen = team.approved("Old.")
    later(days=1)
    unseen = team.approved("Newer.")
    later(days=89, hours=12)
    drawn_at = team.mina.browser().get(STALE).context["drawn_at"]
    later(days=1)
    form = {"do": "reconfirm", "basis": "Still so", "everything": "on", "drawn_at": drawn_at}
    team.mina.browser().post(f"{STALE}?group=overdue", form)
    assert [team.row(claim).state for claim in (seen, unseen)] == ["validated", "stale"]


def test_today_sends_withheld_disputes_on_to_the_disputes(team):
    for n in range(5):
        claim = team.approved(f"Locker {n} is free.")
        team.critic.endorse(claim, "contradict")
        upkeep.mark_withheld(team.row(claim).id)
    assert f'href="{DISPUTES}">See all 5' in team.mina.browser().get(TODAY).text
