"""Text that was erased is looked for in SQLite's files, once they are large enough for pages to have split."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest
from django.db import OperationalError, connection

from governance.actions.redactions import finish_erasures
from governance.models import Claim
from retrieval.index import generations, indexing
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


@pytest.mark.parametrize("reindexed_meanwhile", [False, True])
def test_a_redacted_claim_leaves_no_copy_behind_in_pages_that_were_split(
    team, stock, tmp_path, monkeypatch, reindexed_meanwhile
):
    texts = {m: (m, f"The pump {m} leaks. " * (1 + int(m[2:8]) % 40)) for m in markers(1500)}
    # Approval makes each row longer, which moves rows between pages.
    for approved in (False, True):
        stock(texts, approved=approved, index=False)
    connection.cursor().execute("ANALYZE")
    chosen = most_scattered(tmp_path)
    if reindexed_meanwhile:
        monkeypatch.setattr(indexing, "catch_up", lambda claims: None)
    for claim in Claim.objects.filter(key__in=chosen):
        ok(team.ada.post(f"/claims/{claim.digest}/redaction", {"reason": "Private"}))
    if reindexed_meanwhile:
        generations.rebuild()
        indexing.pay_quickly(list(Claim.objects.filter(redacted=True).values_list("id", flat=True)))
    assert Claim.objects.filter(redacted=True).count() == 5
    assert copies_on_disk().keys() & chosen == set()


def test_a_redacted_episode_leaves_the_files_later_if_there_is_no_room_to_rewrite_them(team, client):
    episode = team.scout.observe(f"The customer is {markers(1)[0]}.")

    def full_disk(execute, sql, *details):
        if sql == "VACUUM":
            raise OperationalError("database or disk is full")
        return execute(sql, *details)

    with connection.execute_wrapper(full_disk):
        assert ok(team.ada.post(f"/episodes/{episode['id']}/redaction", {"reason": "Private"}))["redacted"]
        finish_erasures()
    assert copies_on_disk()
    assert client.get("/healthz").json()["index_backlog"] == 1
    finish_erasures()
    assert not copies_on_disk()
    assert client.get("/healthz").json()["index_backlog"] == 0


def test_the_messages_of_an_answered_batch_are_in_no_file(team):
    requests = [{"body": f"Where is order {m}?" + " Please." * (n % 9)} for n, m in enumerate(markers(200))]
    ok(team.reader.post("/resolutions", {"scope": "support", "requests": requests}))
    assert len(copies_on_disk()) == 200
    run_jobs("batches")
    assert not copies_on_disk()
