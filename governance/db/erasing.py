"""Takes text that is in no row any more out of SQLite's files as well."""

from django.db import connection

from governance.db.writing import write_lock

EMPTY_THE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)"


def flush_deleted_text() -> None:
    """SQLite zeroes what is deleted, but keeps earlier copies of each page in its write-ahead log."""
    _run(EMPTY_THE_LOG)


def rewrite_database() -> None:
    """For text that was stored for long. Other writers wait while the whole file is written afresh.

    A row that moves to another page leaves a copy in the old one's unused space, which nothing else zeroes.
    If someone has run ANALYZE, some builds of SQLite also keep samples of indexed values.
    """
    _run("DROP TABLE IF EXISTS sqlite_stat4", "VACUUM", EMPTY_THE_LOG)


def _run(*statements: str) -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        # A checkpoint gives up at once if it meets the one that another thread's commit began.
        with write_lock(), connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
