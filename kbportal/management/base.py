"""What every command shares: a database that is ready, and refusals as plain messages."""

import os
import signal
import threading
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import Error as DatabaseError
from django.db import NotSupportedError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from governance.actions import upgrades
from governance.errors import Refusal
from kbportal import logs
from kbportal.backups.schema import refuse_newer
from kbportal.management.migrating import sole_migrator
from kbportal.management.prerequisites import check_database, check_rights_to_migrate
from kbportal.outages import outage_behind
from kbportal.server import peers

EXIT_SECONDS = 1.5


class PortalCommand(BaseCommand):
    # Django's checks import every page, which a short command should not wait for.
    requires_system_checks: list[str] = []
    serves_pages = False

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self._connect()
            self.prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        except (DatabaseError, OSError) as error:
            if outage := outage_behind(error):
                raise CommandError(outage.detail) from None
            raise

    def _connect(self) -> None:
        try:
            peers.join(self.serves_pages)
        except OperationalError as error:
            raise CommandError(f"The database in KB_DATABASE_URL cannot be reached: {error}") from None
        except NotSupportedError as error:
            raise CommandError(f"The database in KB_DATABASE_URL is too old. {error}") from None
        check_database()

    def prepare(self) -> None:
        with sole_migrator():
            executor = MigrationExecutor(connection)
            refuse_newer(executor.loader, executor.loader.applied_migrations, "The database")
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                check_rights_to_migrate()
                self.migrate()

    def migrate(self) -> None:
        call_command("migrate", verbosity=0, skip_checks=True)
        upgrades.finish_now()


class ServiceCommand(PortalCommand):
    """Runs until Ctrl-C or SIGTERM, either of which is a clean end."""

    def several_for(self, options: dict[str, Any]) -> str:
        return ""

    def execute(self, *args: Any, **options: Any) -> Any:
        peers.check_services(self.several_for(options))
        threading.excepthook = logs.log_crashed_thread
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            super().execute(*args, **options)
        # Python would wait for every busy thread. Whatever they were doing is rolled back, or repeated later.
        deadline = threading.Timer(EXIT_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()

    def say(self, message: str) -> None:
        self.stdout.write(message)
        self.stdout.flush()


def printable(text: str) -> str:
    """A file's name or an article's id must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
