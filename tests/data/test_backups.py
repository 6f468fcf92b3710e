import gzip
import io
import json
import os
import subprocess
import threading

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from governance.errors import Invalid
from governance.models import Claim
from kbportal.backups import archive, saving
from kbportal.backups.restoring import restore
from kbportal.management.commands import backup
from tests.data.conftest import RELEASES, database_of
from tests.data.expectations import check_serves_the_stored_data
from tests.data.make_stored import UNANSWERED

BACKUP = RELEASES[-1].with_suffix(".backup")
NEXT_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = {dependencies}
    operations = [
        migrations.CreateModel("Badge", [("id", models.AutoField(primary_key=True)), ("image", models.BinaryField())]),
        migrations.RunSQL("UPDATE governance_actor SET email = name || '@example.com'"),
    ]
"""


def tables_of(installation):
    """Read past the product's own code. PostgreSQL respells JSON, so that is compared by value."""

    def value(cell):
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("{", "[")) else cell

    whole = [
        model._meta.db_table
        for model in apps.get_models()
        if not model.__module__.startswith("django.")
        and model._meta.label not in {*saving.LEFT_OUT, *saving.FINISHED}
    ]
    with database_of(installation) as database:
        database.row_factory = lambda cursor, row: {
            c[0]: value(v) for c, v in zip(cursor.description, row, strict=True)
        }
        return {table: database.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall() for table in whole}


@pytest.fixture
def next_release(tmp_path):
    """Options that run a command with one more migration, which adds a table and changes rows."""
    package = tmp_path / "next" / "next_migrations"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(
        "from governance import migrations\n__path__ += migrations.__path__\n"
    )
    latest = MigrationLoader(None).graph.leaf_nodes("governance")
    (package / "9999_next.py").write_text(NEXT_MIGRATION.format(dependencies=latest))
    (package.parent / "next_settings.py").write_text(
        "from kbportal.settings import *\nMIGRATION_MODULES = {'governance': 'next_migrations'}\n"
    )
    return ["--pythonpath", package.parent, "--settings", "next_settings"]


def test_data_moves_to_postgresql_and_back_exactly(stored, another, postgresql_url, tmp_path):
    file = tmp_path / "kb.backup"
    stored.run("reindex")
    stored.run("backup", file)
    moved = another(KB_DATABASE_URL=postgresql_url)
    moved.run("verify")
    moved.run("restore", file, "--no-wait")
    moved.run("backup", file)
    back = another()
    back.run("restore", file, "--no-wait")
    assert tables_of(back) == tables_of(stored)
    check_serves_the_stored_data(moved)


def test_a_newer_release_migrates_an_older_backup_and_its_own_data_is_refused(
    another, next_release, tmp_path
):
    newer, file = another(), tmp_path / "newer.backup"
    newer.run("verify", *next_release)
    newer.run("restore", BACKUP, "--no-wait", *next_release)
    with database_of(newer) as database:
        assert database.execute("SELECT email FROM governance_actor WHERE name = 'mina'").fetchone() == (
            "mina@example.com",
        )
        database.execute("INSERT INTO governance_badge VALUES (7, x'00ff')")
    newer.run("backup", file, *next_release)
    copy = another()
    for refusal in (newer.run("serve", "--port", "0", check=False), copy.run("restore", file, check=False)):
        assert (refusal.returncode, "from a newer release" in refusal.stderr) == (1, True)
    copy.run("restore", file, "--no-wait", *next_release)
    with database_of(copy) as database:
        assert database.execute("SELECT * FROM governance_badge").fetchall() == [(7, b"\0\xff")]


def test_a_backup_by_a_newer_release_leaves_the_data_as_it_is(stored, next_release, tmp_path):
    before = tables_of(stored)
    stored.run("backup", tmp_path / "kb.backup", *next_release)
    assert tables_of(stored) == before
    assert ("governance", "9999_next") not in archive.header_of(tmp_path / "kb.backup").migrations


def test_restore_refuses_to_overwrite(stored):
    before = tables_of(stored)
    refusal = stored.run("restore", BACKUP, check=False)
    assert (refusal.returncode, "not empty" in refusal.stderr, tables_of(stored)) == (1, True, before)


def test_a_restore_that_fails_midway_stores_nothing_and_can_be_run_again(another, tmp_path):
    lines = gzip.decompress(BACKUP.read_bytes()).splitlines(keepends=True)
    (tmp_path / "short").write_bytes(gzip.compress(b"".join(lines[:-1])))
    installation = another()
    assert "cut short" in installation.run("restore", tmp_path / "short", check=False).stderr
    installation.run("restore", BACKUP, "--no-wait")


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"SQLite format 3\0",
        lambda whole: gzip.compress(b"[1]\n"),
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-1],
        lambda whole: whole[:-200] + bytes([whole[-200] ^ 1]) + whole[-199:],
    ],
)
def test_a_damaged_file_is_refused_before_anything_is_touched(db, tmp_path, damage):
    (tmp_path / "damaged").write_bytes(damage(BACKUP.read_bytes()))
    with pytest.raises(Invalid, match="damaged"):
        restore(tmp_path / "damaged")


def test_a_backup_holds_no_log_in_link_message_or_unscreened_file():
    saved = {chunk.model for chunk in archive.chunks_of(BACKUP)}
    assert {"governance.Token", "retrieval.ResolutionItem", "governance.Upload"} <= saved
    assert not saved & {"sessions.Session", "governance.OneTimeLink", "governance.UploadFile"}
    assert UNANSWERED.encode() not in gzip.decompress(BACKUP.read_bytes())


def test_a_backup_is_of_one_moment_and_holds_no_writer_up(team, transactional_db, monkeypatch):
    team.approved("We open at nine.")
    chunks = saving._chunks

    def write():
        team.scout.propose(f"Fact number {Claim.objects.count()}")
        connection.close()

    def chunks_after_a_write(model):
        if model.__name__ in ("Space", "Claim", "Event"):
            writer = threading.Thread(target=write)
            writer.start()
            writer.join()
        return chunks(model)

    monkeypatch.setattr(saving, "_chunks", chunks_after_a_write)
    saving.save(file := io.BytesIO())
    file.seek(0)
    rows = {"governance.Space": [], "governance.Claim": [], "governance.Event": []}
    for chunk in archive.chunks_of(file):
        rows.get(chunk.model, []).extend(dict(zip(chunk.columns, row, strict=True)) for row in chunk.rows)
    assert (len(rows["governance.Claim"]), Claim.objects.count()) == (1, 4)
    assert sum(space["head_number"] for space in rows["governance.Space"]) == len(rows["governance.Event"])


def test_a_backup_is_its_owners_alone_and_a_failed_one_leaves_the_last(
    team, transactional_db, tmp_path, monkeypatch
):
    call_command("backup", file := tmp_path / "kb.backup")
    last = file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600

    def fill_the_disk(stream):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(backup, "save", fill_the_disk)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (last, [file])


@pytest.mark.parametrize(("content", "why"), [(b"My notes", "not a backup"), (None, "is empty")])
def test_backup_replaces_neither_another_file_nor_data_with_nothing(transactional_db, tmp_path, content, why):
    (tmp_path / "file").write_bytes(content or BACKUP.read_bytes())
    with pytest.raises(CommandError, match=why):
        call_command("backup", tmp_path / "file")


def credentials_of(installation):
    """How many tokens and passwords work."""
    with database_of(installation) as database:
        return database.execute(
            "SELECT (SELECT count(*) FROM governance_token WHERE revoked_at IS NULL), "
            "(SELECT count(*) FROM governance_actor WHERE password LIKE '%$%')"
        ).fetchone()


def test_a_restore_by_a_script_lists_the_access_that_it_revives(another):
    installation = another()
    said = installation.run("restore", BACKUP, "--no-wait").stdout
    assert "  scout: tests (made " in said and "roles that they had then: mina." in said
    tokens, passwords = credentials_of(installation)
    assert f"Tokens revoked: {tokens}." in installation.run("token", "--revoke-all").stdout
    assert tokens > 0 and credentials_of(installation) == (0, passwords)


@pytest.mark.parametrize(
    ("options", "typed", "ends"), [([], b"\n", True), ([], b"n\n", False), (["--end-access"], b"n\n", True)]
)
def test_a_restore_at_a_terminal_ends_tokens_and_passwords_unless_told_not_to(another, options, typed, ends):
    installation = another()
    ours, theirs = os.openpty()
    with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "wb") as terminal:
        keyboard.write(typed)
        command = [*installation.command, "restore", BACKUP, "--no-wait", *options]
        subprocess.run(command, env=installation.env, stdin=terminal, stdout=terminal, check=True)
    assert [count == 0 for count in credentials_of(installation)] == [ends, ends]
