import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from governance.actions.tokens import revoke_every_token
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
        parser.add_argument("--revoke-tokens", action="store_true", help="revoke every token in the backup")

    def migrate(self) -> None:
        """The backup says which schema to start from."""

    def handle(self, file: Path, no_wait: bool, revoke_tokens: bool, **options: Any) -> None:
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
        with sole_migrator():
            header = restore(file)
            super().migrate()
            revoked = revoke_every_token() if revoke_tokens else None
            state.rebuild()
        self.stdout.write(f"Restored the backup of {header.made_at:%Y-%m-%d %H:%M} UTC.")
        if revoked is None:
            self._offer_to_revoke()
        else:
            self.stdout.write(f"Tokens revoked: {revoked:,}.")
        if people := ", ".join(able_to_log_in()):
            self.stdout.write(f"These people have the roles and passwords that they had then: {people}.")
        if spaces := ", ".join(spaces_with_webhooks()):
            self.stdout.write(
                f"Webhooks send nothing until an admin enters their addresses again, in: {spaces}."
            )
        self.stdout.flush()
        if not no_wait:
            wait_for_index()
        self.stdout.write("The server will rebuild the index." if no_wait else "The index is rebuilt.")

    def _offer_to_revoke(self) -> None:
        """A backup cannot know what was revoked after it was made."""
        if not (tokens := usable_tokens().select_related("actor").order_by("actor__name", "id")):
            return
        self.stdout.write("These tokens work again, even if they were revoked after the backup:")
        for token in tokens:
            self.stdout.write(
                f"  {token.actor.name}: {printable(token.name)} (made {token.created_at:%Y-%m-%d})"
            )
        if sys.stdin.isatty() and sys.stdout.isatty():
            self.stdout.write("Revoke them all? [y/N] ", ending="")
            self.stdout.flush()
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                self.stdout.write(f"Tokens revoked: {revoke_every_token():,}.")
                return
        self.stdout.write("To revoke them all: kbportal token --revoke-all")
