from argparse import ArgumentParser
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from governance.actions.imports import Importer, Result
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.fields import Scope
from kbportal.importing.loading import WORDS, Skip, load, summary
from kbportal.importing.sources import read_path
from kbportal.management.base import PortalCommand, printable
from kbportal.management.progress import indexing_alongside, progress_bars


class Command(PortalCommand):
    help = "Imports articles from a Markdown file or folder, JSON Lines or CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--scope", required=True)
        parser.add_argument(
            "--approve-as", metavar="PERSON", help="an admin of the space, who approves each article"
        )
        parser.add_argument(
            "--include-flagged", action="store_true", help="also approve what screening marks"
        )
        parser.add_argument(
            "--sync", action="store_true", help="retire imported articles that PATH no longer has"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )

    def handle(
        self, path: Path, scope: str, approve_as: str | None, sync: bool, dry_run: bool, **options: Any
    ) -> None:
        approver = caller_named(approve_as, "import") if approve_as else None
        importer = Importer(Scope.parse(scope), OPERATOR, approver, options["include_flagged"], dry_run)
        importer.check()
        counts: Counter[Result | Skip] = Counter()
        with progress_bars() as bars, nullcontext() if dry_run else indexing_alongside(bars):
            for line in bars.track(load(read_path(path), importer, sync=sync), description="Reading"):
                counts[line.result] += 1
                if line.remark or (dry_run and line.result != Result.UNCHANGED):
                    stream = self.stderr if line.result == Result.REFUSED else self.stdout
                    stream.write(printable(f"{line.place}: {WORDS[line.result]}. {line.remark}".strip()))
            self.stdout.write(f"{'Dry run, nothing changed' if dry_run else scope}: {summary(counts)}.")
        if counts[Result.REFUSED]:
            raise CommandError("Some items were refused; each is listed above with its cause.")
