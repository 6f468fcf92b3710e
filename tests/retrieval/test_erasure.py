"""Text that was erased is looked for in SQLite's files, once they are large enough for pages to have split."""

import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection

from governance.actions import erasures
from governance.models import Claim
from retrieval.index import indexing, state, vectors
from retrieval.models import Passage
from tests.cast import ok
from tests.jobs import run_jobs

pytestmark = [pytest.mark.usefixtures("transactional_db"), pytest.mark.sqlite]


def markers(count):
    return [f"zq{n:06}x" for n in random.Random(1).sample(range(10**6), count)]


def copies_in(*paths):
    return Counter(m.decode() for path in paths for m in re.findall(rb"zq\d{6}x", path.read_bytes()))


def copies_on_disk():
    database = Path(connection.settings_dict["NAME"])
    return copies_in(*database.parent.glob(f"{database.name}*"))


def most_scattered(folder):
    """The markers with most copies beside those in rows, as a page split leaves them behind."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute("VACUUM INTO %s", [str(folder / "compact")])
    spare = copies_on_disk()
    spare.subtract(copies_in(folder / "compact"))
    return [marker for marker, _ in spare.most_common(5)]


@pytest.mark.parametrize("during_a_rebuild", [False, True])
def test_a_redacted_claim_leaves_no_copy_behind_in_pages_that_were_split(
    team, stock, tmp_path, during_a_rebuild
):
    texts = {m: (m, f"The pump {m} leaks. " * (1 + int(m[2:8]) % 40)) for m in markers(1500)}
    # Approval makes each row longer, which moves rows between pages.
    for approved in (False, True):
        stock(texts, approved=approved, index=False)
    connection.cursor().execute("ANALYZE")
    chosen = most_scattered(tmp_path)
    if during_a_rebuild:
        state.rebuild()
    for claim in Claim.objects.filter(key__in=chosen):
        ok(team.ada.post(f"/claims/{claim.digest}/redaction", {"reason": "Private"}))
    assert Claim.objects.filter(redacted=True).count() == 5
    assert copies_on_disk().keys() & chosen == set()


def test_a_redacted_episode_leaves_the_files_later_if_there_is_no_room_to_rewrite_them(team, client):
    episode = team.scout.observe(f"The customer is {markers(1)[0]}.")

    def full_disk(execute, sql, *details):
        if sql == "VACUUM":
            raise OperationalError("database or disk is full")
        return execute(sql, *details)

    with connection.execute_wrapper(full_disk):
        assert ok(team.ada.post(f"/episodes/{episode['id']}/redaction", {"reason": "Private"}), 202)[
            "redacted"
        ]
        run_jobs(*erasures.WORK)
    assert client.get("/healthz").json()["index_backlog"] == 1
    run_jobs(*erasures.WORK)
    assert not copies_on_disk()
    assert client.get("/healthz").json()["index_backlog"] == 0


def test_the_messages_of_an_answered_batch_are_in_no_file(team):
    requests = [{"body": f"Where is order {m}?" + " Please." * (n % 9)} for n, m in enumerate(markers(200))]
    ok(team.reader.post("/resolutions", {"scope": "support", "requests": requests}))
    assert len(copies_on_disk()) == 200
    run_jobs("batches")
    assert not copies_on_disk()


def test_a_redaction_beside_a_backup_says_that_it_is_unfinished_and_ends_when_the_backup_does(team):
    claim = team.approved(f"The customer is {markers(1)[0]}.")
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM governance_claim").fetchall()
        assert ok(team.ada.post(f"/claims/{claim['id']}/redaction", {"reason": "Private"}), 202)["redacted"]
        run_jobs(*erasures.WORK)
        assert erasures.pending()
    run_jobs(*erasures.WORK)
    assert not erasures.pending() and not copies_on_disk()


def test_a_redacted_claims_vector_is_in_no_file_unless_another_claim_has_the_same(team, settings):
    first = team.approved("The caller was Jo Bloggs.")
    second = team.approved("The caller was JO BLOGGS.", scope="support/acme", key="caller")
    team.approved("Lunch is served at noon.")
    indexing.index_all()
    [vector] = vectors.read([Passage.objects.get(claim__digest=first["id"]).vector_id])[1]

    def files_with_it():
        forms = [vector.tobytes(), vector.astype(vectors.STORED_AS).tobytes()]
        files = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
        return {path.suffix for path in files if any(form[:64] in path.read_bytes() for form in forms)}

    ok(team.ada.post(f"/claims/{first['id']}/redaction", {"reason": "Private"}), 200)
    assert team.scribe.briefed("who was the caller, Jo Bloggs?", scope="support/acme") == [second["id"]]
    assert files_with_it()
    ok(team.ada.post(f"/claims/{second['id']}/redaction", {"reason": "Private"}), 200)
    indexing.index_all()
    assert not files_with_it()
    assert team.reader.briefed("when is lunch")
