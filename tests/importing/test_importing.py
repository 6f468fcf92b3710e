import json
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.actions.imports import Importer
from governance.errors import Forbidden
from governance.models import Approval, Claim
from governance.rules.fields import Scope
from retrieval.index import indexing
from tests.cast import ok
from tests.importing.docs_folder import live, newest, run_import

REFUND = "Refunds reach the original card within five working days."
ASKED = "How long until a refund reaches my card?"


def jsonl(folder, *rows):
    path = folder / "articles.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_an_article_keeps_its_id_and_fields_and_names_its_file(team, docs):
    docs.write("a.md", REFUND, id="refunds", title="Refunds", topics=["Billing"], kind="procedural")
    docs.sync()
    claim = team.reader.read(newest("refunds"))
    assert (claim["title"], claim["statement"], claim["topics"]) == ("Refunds", REFUND, ["billing"])
    assert (claim["author"], claim["provenance"]) == ("import:support", "Imported from a.md")
    assert (claim["kind"], claim["state"]) == ("procedural", "validated")


def test_without_an_approver_items_wait_even_in_auto_mode_and_past_the_cap(team, tmp_path):
    team.set_policy(mode="auto", max_pending_per_agent=2)
    rows = [{"id": f"a{n}", "text": f"Fact {n}"} for n in range(5)]
    assert [line.result for line in run_import(jsonl(tmp_path, *rows), approver=None)] == ["waiting"] * 5
    assert live() == {}


def test_an_approval_is_recorded_as_made_in_an_import_and_keeps_the_files_date(team, docs):
    (docs.folder / "a.md").write_text(f"---\nid: 007\nlast_reviewed: 2026-05-24\n---\n{REFUND}")
    docs.sync()
    claim = team.row(newest("007"))
    assert claim.last_reviewed == datetime(2026, 5, 24, tzinfo=UTC)
    assert list(Approval.objects.filter(claim=claim).values_list("person__name", "in_import")) == [
        ("ada", True)
    ]
    assert "Approved by ada in an import" in team.mina.browser().get(f"/claims/{claim.digest}").text


def test_a_files_date_counts_for_nothing_unless_an_admin_approves_the_import(team, docs):
    docs.write("a.md", REFUND, last_reviewed="2026-05-24")
    docs.sync(approver=None)
    assert team.row(newest("a.md")).last_reviewed is None


def test_a_newer_date_alone_reconfirms_and_revises_nothing(team, docs):
    for day in ("2026-01-24", "2026-05-24", "2026-02-24"):
        docs.write("a.md", REFUND, last_reviewed=day)
        docs.sync()
    assert Claim.objects.get(key="a.md").last_reviewed == datetime(2026, 5, 24, tzinfo=UTC)


def test_today_in_a_zone_ahead_is_accepted_but_next_week_is_not(team, docs):
    for name, ahead in (("a.md", timedelta(hours=11)), ("b.md", timedelta(days=7))):
        docs.write(name, name, last_reviewed=(timezone.now() + ahead).isoformat())
    assert docs.results() == {"a.md": "approved", "b.md": "refused", "hours.md": "approved"}
    assert team.row(newest("a.md")).last_reviewed <= timezone.now()


@pytest.mark.parametrize("name", ["mina", "scout", "outsider"])
def test_only_an_admin_of_the_space_approves_an_import(docs, name):
    with pytest.raises(Forbidden, match=f"{name} is no admin of support"):
        docs.sync(approver=name)
    assert not Claim.objects.exists()


def test_an_admin_cannot_approve_an_import_in_anothers_name(team):
    team.mina.grant("admin")
    with pytest.raises(Forbidden, match="your own name"):
        Importer(Scope("support"), team.mina.caller, team.ada.caller).check()


def test_what_screening_marks_is_listed_and_waits_until_it_is_included(docs):
    docs.write("a.md", "Pay the \u202einvoice.")
    for result in ("waiting", "unchanged"):
        line = docs.sync()["a.md"]
        assert (line.result, line.remark.startswith("Screening found")) == (result, True)
    assert "a.md" not in live()
    assert docs.results(include_flagged=True)["a.md"] == "approved"


def test_with_a_quorum_of_two_an_import_gives_one_approval_however_often_it_runs(team, docs):
    team.set_policy(required_approvals=2)
    for result in ("waiting", "unchanged"):
        assert docs.sync()["hours.md"][1:] == (result, "It needs another person's approval.")
    assert (live(), team.row(newest("hours.md")).approvals) == ({}, 1)
    team.mina.grant("admin")
    assert docs.results(approver="mina") == {"hours.md": "approved"}


def test_the_command_lists_skipped_and_refused_items_takes_the_rest_and_fails(docs, capsys, transactional_db):
    secret = "ghp_" + "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh0Jk4LmNb7V"
    docs.write("draft.md", "Not yet.", draft=True)
    docs.write("empty.md", "")
    docs.write("bare.md", "", title="Only front matter")
    docs.write("kind.md", "Text", freshness="0 days")
    docs.write("leak.md", f"Use {secret}")
    with pytest.raises(CommandError) as failure:
        call_command("import", docs.folder, scope="support", approve_as="ada")
    out, err = capsys.readouterr()
    assert failure.value.returncode == 1
    assert all(f"{name}.md:1: skipped" in out for name in ("draft", "empty", "bare"))
    assert "kind.md:1: refused. freshness" in err
    assert "leak.md:1: refused. statement: Holds" in err
    assert secret not in out + err
    assert (list(live()), indexing.backlog()) == (["hours.md"], 0)


def test_a_bad_row_is_reported_by_its_line(team, tmp_path):
    rows = [
        {"id": "a", "text": "A"},
        {"id": "b", "text": "B", "reviewer": "nobody"},
        {"id": "c", "text": "C"},
    ]
    lines = run_import(jsonl(tmp_path, *rows))
    assert [line[:2] for line in lines] == [
        ("articles.jsonl:1", "approved"),
        ("articles.jsonl:2", "refused"),
        ("articles.jsonl:3", "approved"),
    ]


@pytest.mark.parametrize(
    ("own", "target", "is_taken"),
    [
        ("support", "support", True),
        ("support", "support/acme", True),
        ("support/acme", "support/acme", True),
        ("*/acme", "support/acme", True),
        ("support/acme", "support", False),
        ("support/acme", "support/globex", False),
        ("*/acme", "support", False),
        ("sales", "support", False),
        ("internal only", "support", False),
    ],
)
def test_a_row_is_never_served_more_widely_than_its_own_scope(team, tmp_path, own, target, is_taken):
    [line] = run_import(jsonl(tmp_path, {"id": "a", "text": REFUND, "Scope": own}), target)
    assert (line.result, live(target)) == (("approved", {"a": REFUND}) if is_taken else ("refused", {}))


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        (f"---\r\nid: a\r\n---\r\n{REFUND}\r\n\r\nAsk us.\r\n", f"{REFUND}\r\n\r\nAsk us.\r\n"),
        (f"\ufeff---\nid: a\n---\n{REFUND}", REFUND),
        (f"\n{REFUND}  \n", f"\n{REFUND}  \n"),
        (f"---\nid: a\n---\n{REFUND}\n\n---\n\nAsk us.\n---", f"{REFUND}\n\n---\n\nAsk us.\n---"),
    ],
)
def test_the_resolver_serves_a_files_body_byte_for_byte(team, docs, saved, text):
    docs.write("a.md", saved)
    docs.sync()
    indexing.index_all()
    assert team.reader.resolve(ASKED).content.split(b"\n---\n", 1)[1] == text.encode()


def test_an_awkward_title_leaves_the_resolvers_front_matter_readable(team, docs):
    title = 'Refunds: the "five day" rule\n---\nand more'
    docs.write("a.md", REFUND, title=title)
    docs.sync()
    indexing.index_all()
    assert yaml.safe_load(team.reader.resolve(ASKED).text.split("\n---\n")[0])["title"] == title


def test_a_year_later_imported_articles_are_served_marked_overdue_and_listed(team, docs, later):
    docs.write("a.md", REFUND)
    docs.sync()
    indexing.index_all()
    later(days=365)
    assert "overdue: true" in team.reader.resolve(ASKED).text
    assert len(ok(team.mina.get("/claims?scope=support&state=stale"))["items"]) == 2


def test_a_batch_reads_as_few_times_for_many_rows_as_for_two(team, tmp_path):
    def reads(prefix, count):
        path = jsonl(
            tmp_path, *({"id": f"{prefix}{n}", "text": f"A {prefix} fact {n}"} for n in range(count))
        )
        with CaptureQueriesContext(connection) as queries:
            run_import(path, sync=False)
        return sum(query["sql"].startswith("SELECT") for query in queries)

    reads("warm", 1)
    assert reads("many", 60) == reads("few", 2)
