from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from kbportal.backups.restoring import restore
from kbportal.management.base import PortalCommand
from kbportal.management.migrating import sole_migrator
from kbportal.management.progress import indexing_alongside, progress_bars
from retrieval.index import chroma, embedding, generations


class Command(PortalCommand):
    help = "Fills an empty installation from a backup, on either database, and rebuilds the index."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--no-wait", action="store_true", help="leave the indexing to the server")

    def migrate(self) -> None:
        """The backup says which schema to start from."""

    def handle(self, file: Path, no_wait: bool, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        try:
            chroma.client()
        except chroma.HeldElsewhere:
            raise CommandError(
                f"kbportal is running on {settings.DATA_DIR}. Stop it before restoring."
            ) from None
        # Now, so that a missing model stops the restore before it has changed anything.
        embedding.embedder()
        with sole_migrator():
            header = restore(file)
            super().migrate()
            generations.rebuild()
        self.stdout.write(f"Restored the backup of {header.made_at:%Y-%m-%d %H:%M} UTC.")
        self.stdout.flush()
        if not no_wait:
            with progress_bars() as bars, indexing_alongside(bars):
                pass
        self.stdout.write("The server will rebuild the index." if no_wait else "The index is rebuilt.")
