"""Refuses a process whose settings cannot be safe, alone or beside the others on its database.

Each names its PostgreSQL connections after digests of the settings that all must share. Nothing is stored,
so a setting is changed by stopping every process and starting them with the new value.
"""

import hashlib

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from kbportal import data_folder

ANY = "any"
OTHER_INDEX = (
    "Another kbportal process on this database uses a different vector index, and the two would keep "
    "rebuilding each other's. Give every process the same KB_CHROMA_URL or, without one, the same KB_DATA_DIR."
)
OTHER_KEY = (
    "Another kbportal server on this database has a different secret key, so people would be logged out "
    "as they move between the two. Give every server the same KB_SECRET_KEY."
)


def check_services(several_for: str = "") -> None:
    """`several_for` names what is being started, if that is only of use as one of several processes."""
    urls = {
        "KB_DATABASE_URL (PostgreSQL)": connection.vendor == "postgresql",
        "KB_REDIS_URL": settings.REDIS_URL,
        "KB_CHROMA_URL": settings.CHROMA_URL,
    }
    missing = " and ".join(name for name, is_set in urls.items() if not is_set)
    if missing and (several_for or settings.REDIS_URL):
        raise CommandError(
            f"{several_for or 'KB_REDIS_URL'} means several processes, which also needs {missing}. Embedded "
            "Chroma loses vectors when two processes open it, and SQLite is not shared between machines. "
            "Without KB_REDIS_URL, kbportal serve alone does all the work."
        )


def announce(serves_pages: bool) -> tuple[str, str]:
    # Each data folder has a generated key, which tells it from a folder of the same name on another machine.
    index = _digest(settings.CHROMA_URL or data_folder.secret_key(settings.DATA_DIR))
    key = _digest(settings.SECRET_KEY) if serves_pages else ANY
    connection.settings_dict["OPTIONS"]["application_name"] = f"kbportal {index} {key}"
    return index, key


def join(serves_pages: bool) -> None:
    """Call before the first query. Of two that start at once, at least one sees the other."""
    if connection.vendor != "postgresql":
        return
    index, key = announce(serves_pages)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT DISTINCT application_name FROM pg_stat_activity "
            "WHERE datname = current_database() AND application_name LIKE 'kbportal % %'"
        )
        others = [name.split()[1:3] for (name,) in cursor.fetchall()]
    if any(their_index != index for their_index, _ in others):
        raise CommandError(OTHER_INDEX)
    if serves_pages and any(their_key not in (key, ANY) for _, their_key in others):
        raise CommandError(OTHER_KEY)


def _digest(value: str) -> str:
    return hashlib.sha256(f"kbportal peers {value}".encode()).hexdigest()[:8]
