"""What every command shares: a database that is ready, and refusals as plain messages."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from governance.errors import Refusal


class PortalCommand(BaseCommand):
    # Django's checks import every page, which a short command should not wait for.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None

    def prepare(self) -> None:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)


def welcome_url(secret: str) -> str:
    return f"{settings.BASE_URL}/welcome/{secret}"


def printable(text: str) -> str:
    """A file's name or an article's id must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
