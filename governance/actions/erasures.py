"""Takes redacted text, which is in no row any more, out of the database's and the index's files."""

from django.db import OperationalError

from governance.actions import jobs
from governance.actions.search_index import search_index
from governance.db.erasing import rewrite_database
from governance.errors import Unavailable
from governance.models import Job

DATABASE_JOB, INDEX_JOB = "erase_in_database", "erase_in_index"


def queue() -> None:
    """Apart, so that an outage of Chroma does not have the database rewritten at every retry."""
    for kind in WORK:
        jobs.queue(kind)


def try_now() -> None:
    """What a backup in progress, a full disk or an outage prevents is left to the workers."""
    for kind, work in WORK.items():
        try:
            with jobs.doing_now(kind):
                work()
        except (OperationalError, Unavailable):
            continue


def pending() -> bool:
    return Job.objects.filter(kind__in=WORK).exists()


def _erase_in_index() -> None:
    search_index().erase()


WORK = {DATABASE_JOB: rewrite_database, INDEX_JOB: _erase_in_index}
