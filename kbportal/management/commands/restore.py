import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from governance.actions.tokens import end_every_credential
from governance.queries.people import able_to_log_in, usable_tokens
from governance.queries.webhooks import spaces_with_webhooks
from kbportal.backups.restoring import restore
from kbportal.management.base import PortalCommand, printable
from kbportal.management.migrating import sole_migrator
from kbportal.management.progress import wait_for_index
from retrieval.index import chroma, embedding, state


class Command(PortalCommand):
    help = "Fills an empty installation from a backup, on either database, and rebuilds the index."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--no-wait", action="store_true", help="leave the indexing to the server")
        parser.add_argument(
            "--end-access", action="store_true", help="end every token and password in the backup"
        )

    def migrate(self) -> None:
        """The backup says which schema to start from."""

    def handle(self, file: Path, no_wait: bool, end_access: bool, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        try:
            chroma.take_folder()
        except chroma.HeldElsewhere:
            raise CommandError(
                f"kbportal is running on {settings.DATA_DIR}. Stop it before restoring."
            ) from None
        # Now, so that a missing model stops the restore before it has changed anything.
        embedding.embedder()
        end_access = end_access or self._agrees_to_end_access()
        with sole_migrator():
            header = restore(file)
            super().migrate()
            if end_access:
                end_every_credential()
            state.rebuild()
        self.stdout.write(f"Restored the backup of {header.made_at:%Y-%m-%d %H:%M} UTC.")
        if end_access:
            self.stdout.write(
                "Its tokens and passwords have ended. Let an admin back in with kbportal person add, "
                "and they can give out new links and tokens."
            )
        self._list_access()
        if spaces := ", ".join(spaces_with_webhooks()):
            self.stdout.write(
                f"Webhooks send nothing until an admin enters their addresses again, in: {spaces}."
            )
        self.stdout.flush()
        if not no_wait:
            wait_for_index()
        self.stdout.write("The server will rebuild the index." if no_wait else "The index is rebuilt.")

    def _agrees_to_end_access(self) -> bool:
        """A script is not asked, since it may be moving a working installation."""
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        self.stdout.write(
            "A backup brings back even the tokens, passwords and roles that ended after it was made.\n"
            "End all its tokens and passwords, so that you choose who gets back in? [Y/n] ",
            ending="",
        )
        self.stdout.flush()
        return sys.stdin.readline().strip().lower() not in ("n", "no")

    def _list_access(self) -> None:
        if tokens := usable_tokens().select_related("actor").order_by("actor__name", "id"):
            self.stdout.write("These tokens work again, even if they were revoked after the backup:")
            for token in tokens:
                self.stdout.write(
                    f"  {token.actor.name}: {printable(token.name)} (made {token.created_at:%Y-%m-%d})"
                )
            self.stdout.write("To revoke them all: kbportal token --revoke-all")
        if people := ", ".join(able_to_log_in()):
            self.stdout.write(f"These people can log in, with the roles that they had then: {people}.")
