from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from governance.queries.callers import caller_named, spelling_of
from governance.rules.fields import Scope
from kbportal.importing import examples
from kbportal.management.base import PortalCommand, printable


class Command(PortalCommand):
    help = "Teaches the resolver from a CSV or JSON Lines file with the columns question and article."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--scope", required=True, help="space or space/segment")
        parser.add_argument(
            "--as", dest="name", required=True, help="the reviewer who vouches for the examples"
        )

    def handle(self, file: Path, scope: str, name: str, **options: Any) -> None:
        caller = caller_named(spelling_of(name), "command")
        try:
            stream = file.open("rb")
        except OSError as error:
            raise CommandError(f"{printable(str(file))} cannot be read: {error.strerror}") from None
        with stream:
            taught, skipped = examples.load(stream, Scope.parse(scope), by=caller)
        for line, cause in skipped:
            self.stderr.write(f"Line {line}: {printable(cause)}")
        self.stdout.write(f"{taught:,} taught, {len(skipped):,} left out.")
        if skipped:
            raise SystemExit(1)
