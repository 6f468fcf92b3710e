"""What the database must offer. Checked at start-up, as the failure would otherwise come later and explain less."""

import sqlite3
from typing import Any

from django.core.management import CommandError
from django.db import connection

# For RETURNING and DROP COLUMN.
OLDEST_SQLITE = (3, 35)


def check_database() -> None:
    if connection.vendor == "sqlite":
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise CommandError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and kbportal needs 3.35 or newer. "
                "Use a Python with a newer one, or PostgreSQL."
            )
    elif (encoding := fetch_row("SHOW server_encoding")[0]) != "UTF8":
        raise CommandError(
            f"The database in KB_DATABASE_URL has the encoding {encoding}, and kbportal needs UTF8. Make one "
            "with createdb --encoding UTF8 --template template0, and copy any data to it with pg_dump."
        )


def check_rights_to_migrate() -> None:
    if connection.vendor != "postgresql":
        return
    user, schema, is_read_only, may_create, not_owned = fetch_row(
        """
        SELECT quote_ident(current_user), quote_ident(coalesce(current_schema(), 'public')),
            current_setting('transaction_read_only')::boolean, has_schema_privilege(current_schema(), 'CREATE'),
            (SELECT min(tablename) FROM pg_tables WHERE schemaname = current_schema()
                AND tablename ~ '^(governance|retrieval|django)_' AND NOT pg_has_role(tableowner, 'USAGE'))
        """
    )
    if is_read_only:
        advice = "it is read-only. Name the primary server in KB_DATABASE_URL"
    elif not may_create:
        advice = f"{user} may not create tables. As its owner, run: GRANT USAGE, CREATE ON SCHEMA {schema} TO {user}"
    elif not_owned:
        advice = f"{user} does not own the table {not_owned}. Connect as its owner, or use REASSIGN OWNED"
    else:
        return
    raise CommandError(f"The database has to be migrated, but {advice}.")


def fetch_row(sql: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()
