"""Writes this release's stored data to tests/data/stored: `python -m tests.data.make_stored`.

The files of a release that is out are never made again, so that every later migration is tried on them.
When a model is added, give it a row in `fill`.
"""

import os
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import django

STORED = Path(__file__).parent / "stored"
TOKEN = "kbp_stored-data-example"
REFUNDS = "Refunds reach the original card within five working days.\r\n\r\nWe don’t pay in cash. 退款\t\\N\n"
ASKED = "How long until a refund reaches my card?"
UNANSWERED = "A customer's message that is still waiting"
UNSCREENED = "An uploaded file that is still waiting"


def fill():
    from django.utils import timezone

    from governance.actions import links, members, reports, servings, uploads, webhooks
    from governance.models import Actor, Event, Mailbox, PendingMail, Token
    from governance.rules.access import OPERATOR
    from governance.rules.content import Lesson
    from governance.rules.history import text_digest
    from kbportal.importing.receiving import receive
    from retrieval.index import indexing, state
    from retrieval.resolver import tallies
    from tests.cast import PASSWORD, Team, ok
    from tests.jobs import run_jobs

    team = Team()
    links.set_password(links.link_for("mina", by=OPERATOR), PASSWORD)
    links.link_for("raj", by=OPERATOR)
    team.mina.browser()
    team.set_policy(mode="auto", staleness_days=36_500)
    team.set_policy("support/acme", mode="review", required_approvals=2)

    episode = team.scout.observe("A refund took five days.", refs=["https://desk.example.com/1"])
    first = team.approved("Refunds take ten days.", key="refunds", title="Refunds", episodes=[episode["id"]])
    refunds = team.mina.correct(first, statement=REFUNDS, topics=["billing"])
    team.scribe.endorse(refunds, "corroborate")
    team.scribe.propose("Apologise when money is late.", key="provisional", depends_on=[refunds["id"]])
    team.critic.endorse(team.approved("We open at nine.", key="disputed"), "contradict")
    team.approved("Tea costs two euros.", key="stale", refs=["file:prices.md"])
    team.scribe.report_change("file:prices.md", version="2")
    waiting = team.scout.propose(
        "Acme has its own portal.", key="proposed", scope="support/acme", reviewer="raj"
    )
    team.mina.review(waiting, "approve", for_customers=True)
    ok(team.raj.post(f"/claims/{waiting['id']}/comments", {"text": "Since when?"}))
    team.mina.review(team.scout.propose("Bicycles are free.", key="rejected"), "reject")
    parcels = team.approved("Parcels leave on Mondays.", key="retired")
    team.reader.brief("when parcels leave")
    servings.flush()
    team.mina.review(parcels, "revoke")
    team.scout.propose("I prefer short answers.", audience="session", session="s1")
    team.approved(
        "Name the owner of a task.", audience="public", lesson=dict.fromkeys(Lesson.model_fields, "Stated")
    )
    named = team.approved("The caller was Jo Bloggs.")
    ok(team.ada.post(f"/claims/{named['id']}/redaction", {"reason": "It names a customer"}))
    for question in ("Is the money on its way?", "Who won?"):
        ok(team.reader.post("/feedback", {"scope": "support", "body": question, "verdict": "wrong"}))
    example = {"question": "Is the money on its way?", "article": "refunds"}
    ok(team.mina.post("/examples", {"scope": "support", "examples": [example]}))
    members.set_active("outsider", False, by=OPERATOR)

    options = uploads.Options(scope="support", source="notes", approve=True)
    receive([("imported.md", b"The car park is behind the bakery.")], options, by=team.ada.caller)
    run_jobs("uploads")
    indexing.index_all()
    ok(
        team.reader.post(
            "/resolutions", {"scope": "support", "requests": [{"label": "refund", "body": ASKED}]}
        )
    )
    run_jobs("batches")
    tallies.flush()
    # Marked as stopped, so that no server that opens this data sends anything.
    hook = webhooks.add_webhook("support", "Desk", "https://desk.invalid", "standard", [], by=team.ada.caller)
    webhooks.send_test("support", hook.id, by=team.ada.caller)
    hook.stopped = hook.Stopped.GONE
    hook.save()
    run_jobs("figures")
    reports.ask_for_history_check("support", by=team.ada.caller)
    run_jobs("check_histories", "check_history")

    # Work that was unfinished when the server stopped.
    ok(team.reader.post("/resolutions", {"scope": "support", "requests": [{"body": UNANSWERED}]}))
    receive([("waiting.md", UNSCREENED.encode())], options, by=team.ada.caller)
    unindexed = team.row(team.scout.propose("A long note on gardening. " * 400))
    state.mark_pending([(unindexed.id, unindexed.space_id, unindexed.reach)])
    raj = Actor.objects.get(name="raj")
    PendingMail.objects.get_or_create(event=Event.objects.filter(subject=raj).latest("id"), person=raj)
    Mailbox.objects.get_or_create(person=raj, defaults={"digested_on": timezone.now().date()})
    Token.objects.filter(actor__name="scout").update(digest=text_digest(TOKEN))


def main(folder):
    for name in [name for name in os.environ if name.startswith("KB_")]:
        del os.environ[name]
    os.environ.update(KB_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="kbportal.settings")
    django.setup()
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    setup_test_environment()
    call_command("migrate", verbosity=0)
    fill()
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    call_command("backup", STORED / f"{project['version']}.backup")
    with closing(sqlite3.connect(Path(folder, "kbportal.sqlite3"))) as database:
        (STORED / f"{project['version']}.sql").write_bytes("\n".join(database.iterdump()).encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
