"""Fills the demo's own folder, and refuses any other."""

from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from governance.actions import links, tokens
from governance.models import Actor, Space
from governance.rules.access import OPERATOR
from kbportal.cli import DEMO_FOLDER_PREFIX


class Keys(NamedTuple):
    log_in_secret: str
    token: str


def check_folder() -> None:
    """The prefix holds this process's id, so a folder that anything else made does not pass."""
    database = Path(connection.settings_dict["NAME"])
    is_own = settings.DATA_DIR.name.startswith(DEMO_FOLDER_PREFIX) and database.parent == settings.DATA_DIR
    if not is_own or connection.vendor != "sqlite" or settings.REDIS_URL or settings.CHROMA_URL:
        raise CommandError(
            "The demo runs only in a temporary folder of its own. Start it with: kbportal serve --demo"
        )


def seed() -> Keys:
    check_folder()
    if Space.objects.exists() or Actor.objects.exists():
        raise CommandError("The demo needs an empty database, and this one holds data.")
    # Only the demo needs the library that moves the clock.
    from kbportal.demo import teaching, timeline

    timeline.create()
    teaching.create(timeline.ADMIN)
    return Keys(
        links.link_for(timeline.ADMIN, links.Purpose.LOG_IN, by=OPERATOR),
        tokens.issue_token("triage", "Trying the API", by=OPERATOR),
    )
