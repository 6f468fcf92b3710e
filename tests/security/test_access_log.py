"""The log of log-ins and of changes to tokens."""

from django.test import Client

from governance.actions import access_log, links, tokens
from governance.models import AccessEntry
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD, Member
from tests.jobs import run_jobs
from tests.pages.reading import words


def log_in(name, password):
    Client().post("/login", {"name": name, "password": password}, REMOTE_ADDR="192.0.2.7")


def shown(admin, query=""):
    return words(admin.browser().get(f"/s/{admin.space}/access-log{query}"))


def test_it_lists_log_ins_failures_and_changes_to_tokens(team):
    Client().post(f"/welcome/{links.link_for('mina', by=OPERATOR)}", {"password": PASSWORD})
    log_in("MINA", "wrong")
    log_in("mina", PASSWORD)
    tokens.issue_token("scout", "<i>nightly</i>", by=team.ada.caller)
    tokens.revoke_token("scout", team.scout.actor.tokens.latest("id").id, by=team.ada.caller)
    page = shown(team.ada)
    assert "mina · Logged in One-time link" in page
    assert "mina · Failed to log in Password · from 192.0.2.7" in page
    assert "mina · Logged in Password · from 192.0.2.7" in page
    assert "scout · Token made “<i>nightly</i>”, by ada" in page
    assert "scout · Token revoked “<i>nightly</i>”, by ada" in page
    assert "nightly" not in shown(team.ada, "?kind=failed") + shown(team.ada, "?name=mina")


def test_an_admin_sees_only_what_concerned_their_space_at_the_time(team):
    sam = Member("sam", "person", "admin", space="sales")
    log_in("mina", "wrong")
    log_in(PASSWORD, "typed in the wrong box")
    team.mina.grant("reader", "sales")
    tokens.issue_token("mina", "narrow", by=OPERATOR, space="support")
    assert "mina ·" not in shown(sam) and "outsider ·" in shown(sam)
    assert "narrow" in shown(team.ada) and "outsider" not in shown(team.ada)
    [unknown] = AccessEntry.objects.filter(space=None).values()
    assert unknown["kind"] == "failed" and PASSWORD not in str(unknown)


def test_it_is_bounded_and_failures_push_out_nothing_else(team, monkeypatch, later):
    monkeypatch.setattr(access_log, "MAX_ENTRIES", 2)
    for name in ("raj", *["mina", "nobody"] * 4):
        log_in(name, "wrong")
    failures = AccessEntry.objects.filter(kind="failed").order_by("id")
    assert [entry.actor and entry.actor.name for entry in failures] == ["raj", *["mina", None] * 2]
    assert "mina · Token made" in shown(team.ada)
    later(days=91)
    log_in("raj", "wrong")
    run_jobs("forget_log_ins")
    assert AccessEntry.objects.count() == 1
