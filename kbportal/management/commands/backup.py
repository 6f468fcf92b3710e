from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from kbportal.backups import archive
from kbportal.backups.restoring import holds_data
from kbportal.backups.saving import save
from kbportal.management.base import PortalCommand
from kbportal.management.files import staged_file


class Command(PortalCommand):
    help = "Saves the whole installation to one file. The server may go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def migrate(self) -> None:
        """Data is saved as it is, so that a backup just before an upgrade still suits the older release."""
        if not holds_data():
            super().migrate()

    def handle(self, file: Path, **options: Any) -> None:
        if file.exists() and not (file.is_file() and (not file.stat().st_size or archive.header_of(file))):
            raise CommandError(
                f"{file} exists and is not a backup, so it is not replaced. Name another file."
            )
        if file.exists() and file.stat().st_size and not holds_data():
            raise CommandError(
                f"The installation in {settings.DATA_DIR} is empty, so {file} is not replaced. "
                "Check KB_DATA_DIR and KB_DATABASE_URL."
            )
        with staged_file(file) as stream:
            rows = save(stream)
        self.stdout.write(
            f"Saved {rows:,} records to {file}. It is not encrypted: keep it as safe as the server."
        )
