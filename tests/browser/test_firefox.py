"""The main review flows in a second engine."""

from governance.models import Claim
from tests.browser.firefox import CONTROL, ENTER, firefox
from tests.browser.steps import QUEUE, flood
from tests.cast import PASSWORD

CARD = "main:not(.outdated, [aria-busy=true]) #detail .item:not([inert])"


def test_the_queue_is_cleared_by_keyboard_across_reloads(live_server, transactional_db, team, tmp_path):
    mina = team.mina.actor
    mina.set_password(PASSWORD)
    mina.save()
    flood(team.scout, 6)
    with firefox(tmp_path) as tab:
        tab.goto(live_server.url + QUEUE)
        tab.expect("form:has(:focus)", "Password")
        tab.type(f"mina\ue004{PASSWORD}{ENTER}")
        tab.expect(CARD, "Shelf 0")
        tab.reload()
        tab.stop_long_timers()

        tab.type("a")
        tab.expect(CARD, "Shelf 1")
        tab.type("u")
        tab.expect(CARD, "Shelf 0")
        tab.type("r14 is what")
        tab.reload()
        tab.type(" the handbook says")
        tab.type(ENTER, holding=CONTROL)
        tab.expect(CARD, "Shelf 1")
        tab.type("a")
        tab.expect(CARD, "Shelf 2")
        tab.reload()
        tab.expect(CARD, "Shelf 2")
        tab.expect(".list-head", "4 waiting")
        tab.type("qSince when?")
        tab.type(ENTER, holding=CONTROL)
        tab.expect(CARD, "Awaits an answer")
        tab.type("XdAfter the stock count")
        tab.type(ENTER, holding=CONTROL)
        tab.expect("#toasts", "Deferred 4 claims.")
        assert tab.errors == []

    assert Claim.objects.get(status="rejected").decision_basis == "14 is what the handbook says"
    assert Claim.objects.get(approved=True).statement == "Shelf 1 is full."
