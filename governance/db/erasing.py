"""Takes text that is in no row any more out of SQLite's files, and PostgreSQL's statistics."""

from django.db import connection

from governance.db.writing import write_lock
from governance.errors import Unavailable

# Long enough for the snapshots of requests to end, but not that of a backup.
WAIT_FOR_READERS_MS = 1000


def flush_deleted_text() -> bool:
    """SQLite zeroes what is deleted, but keeps earlier copies of each page in its write-ahead log.

    Returns False if a long reader still needs those. A periodic job then tries again.
    """
    if not _has_files():
        return True
    # A checkpoint gives up at once if it meets the one that another thread's commit began.
    with write_lock(), connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={WAIT_FOR_READERS_MS}")
        try:
            is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    return not is_busy


def rewrite_database() -> None:
    """For text that was stored for long. Other writers wait while the whole file is written afresh.

    A row that moves to another page leaves a copy in the old one's unused space, which nothing else zeroes.
    If someone has run ANALYZE, some builds of SQLite also keep samples of indexed values.
    """
    if connection.vendor == "postgresql":
        # Its statistics quote samples of each column. VACUUM FULL would make every reader wait.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    if not _has_files():
        return
    # The first flush only finds out whether rewriting would be in vain.
    if flush_deleted_text():
        with write_lock(), connection.cursor() as cursor:
            cursor.execute("DROP TABLE IF EXISTS sqlite_stat4")
            cursor.execute("VACUUM")
        if flush_deleted_text():
            return
    raise Unavailable("A long read, such as a backup, still uses the old text.")


def _has_files() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block
