"""Runs uploaded imports on a worker. Importing again is harmless, so one that was cut off starts over."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from governance.actions import uploads
from governance.actions.imports import Importer
from governance.errors import Conflict, Refusal, Unavailable
from governance.models import Upload
from governance.queries.callers import caller_named
from kbportal.importing.loading import load
from kbportal.importing.receiving import stored_items

MAX_ATTEMPTS = 3
REPORT_EVERY_SECONDS = 0.5
Each = TypeVar("Each")


def run_uploads(space_id: int) -> Iterator[None]:
    while upload := uploads.start_next(space_id):
        try:
            yield from _run(upload)
            uploads.finish(upload)
        except (GeneratorExit, Unavailable):
            with suppress(Conflict):
                uploads.hand_back(upload)
            raise
        except Conflict:
            return
        except _GivenUp as reason:
            uploads.finish(upload, str(reason))
        except Refusal:
            uploads.finish(upload, f"{upload.uploader.name} is no longer an admin of this space.")


class _GivenUp(Exception):
    pass


def _run(upload: Upload) -> Iterator[None]:
    if upload.attempts > MAX_ATTEMPTS:
        raise _GivenUp(
            f"It was cut off {MAX_ATTEMPTS} times; the server's log may say why. What went in is kept."
        )
    admin = caller_named(upload.uploader.name, "import")
    approver = admin if upload.approve else None
    importer = Importer(
        upload.scope, admin, approver, upload.include_flagged, upload.dry_run, upload.source, upload.internal
    )
    items = stored_items(bytes(upload.files.get().content))
    for lines in _in_steps(load(items, importer, sync=upload.sync, adopt=upload.adopt)):
        uploads.report(upload, lines)
        yield


def _in_steps(stream: Iterable[Each]) -> Iterator[list[Each]]:
    """What each moment of work yields, so that progress shows and other jobs get their share."""
    step: list[Each] = []
    started = time.monotonic()
    for each in stream:
        step.append(each)
        if time.monotonic() - started > REPORT_EVERY_SECONDS:
            yield step
            step, started = [], time.monotonic()
    yield step
