"""Runs uploaded imports on a worker. Importing again is harmless, so one that was cut off starts over."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from celery import shared_task

from governance.actions import uploads
from governance.actions.imports import Importer
from governance.errors import Conflict, Refusal, Unavailable
from governance.models import Upload
from governance.queries.callers import caller_named
from kbportal.importing.loading import load
from kbportal.importing.sources import read_uploads
from retrieval.tasks import stopping

MAX_ATTEMPTS = 3
REPORT_EVERY_SECONDS = 0.5
Each = TypeVar("Each")


@shared_task
def run_owed() -> None:
    while not stopping.is_set() and (upload := uploads.take_next()):
        with suppress(Conflict):
            try:
                uploads.finish(upload, _failure_of(upload))
            except Unavailable:
                uploads.hand_back(upload)
                return


@shared_task
def forget_old() -> None:
    uploads.forget_old()


def _failure_of(upload: Upload) -> str:
    if upload.attempts > MAX_ATTEMPTS:
        return f"It was cut off {MAX_ATTEMPTS} times; the server's log may say why. What went in is kept."
    try:
        _run(upload)
    except (Conflict, Unavailable):
        raise
    except Refusal:
        return f"{upload.uploader.name} is no longer an admin of this space."
    return ""


def _run(upload: Upload) -> None:
    admin = caller_named(upload.uploader.name, "import")
    approver = admin if upload.approve else None
    importer = Importer(upload.scope, admin, approver, upload.include_flagged, upload.dry_run)
    importer.check()
    files = [(file.name, bytes(file.content)) for file in upload.files.order_by("id")]
    total = 0
    for items in _in_spells(read_uploads(files)):
        total += len(items)
        uploads.report(upload)
    upload.total = total
    for lines in _in_spells(load(read_uploads(files), importer, sync=upload.sync)):
        uploads.report(upload, lines)


def _in_spells(stream: Iterable[Each]) -> Iterator[list[Each]]:
    """What each moment of work yields, so that progress shows and the lease does not run out."""
    spell: list[Each] = []
    started = time.monotonic()
    for each in stream:
        spell.append(each)
        if stopping.is_set():
            raise Unavailable("The server is stopping.")
        if time.monotonic() - started > REPORT_EVERY_SECONDS:
            yield spell
            spell, started = [], time.monotonic()
    yield spell
