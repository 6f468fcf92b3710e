import os
from argparse import ArgumentParser
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from governance.actions.imports import Importer, Result
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.articles import Origin
from governance.rules.fields import Scope
from kbportal.importing.loading import WORDS, Skip, load, summary
from kbportal.importing.reading import read_path
from kbportal.importing.trees import name_on_disk
from kbportal.management.base import PortalCommand, printable
from kbportal.management.progress import indexing_alongside, progress_bars


class Command(PortalCommand):
    help = "Imports articles from a Markdown file or folder, JSON Lines or CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--scope", required=True)
        parser.add_argument(
            "--source", metavar="NAME", help="where the articles come from; by default, PATH's name"
        )
        parser.add_argument("--url-prefix", metavar="URL", default="", help="the address of PATH on the web")
        parser.add_argument(
            "--approve-as", metavar="PERSON", help="an admin of the space, who approves each article"
        )
        parser.add_argument(
            "--include-flagged", action="store_true", help="also approve what screening marks"
        )
        parser.add_argument(
            "--internal", action="store_true", help="for agents only: never quoted to customers"
        )
        parser.add_argument(
            "--sync", action="store_true", help="retire the source's articles that PATH no longer has"
        )
        parser.add_argument(
            "--adopt", action="store_true", help="with --sync: also those that have no source yet"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )

    def handle(
        self, path: Path, scope: str, approve_as: str | None, sync: bool, dry_run: bool, **options: Any
    ) -> None:
        if options["adopt"] and not sync:
            raise CommandError("--adopt is a part of --sync. Give both.")
        is_guessed = options["source"] is None
        # Not resolved: a link such as docs -> releases/42 keeps its name from one release to the next.
        source = Path(os.path.abspath(path)).name if is_guessed else options["source"]  # noqa: PTH100
        origin = Origin.parse({"source": name_on_disk(source).strip(), "url_prefix": options["url_prefix"]})
        origin.check()
        approver = caller_named(approve_as, "import") if approve_as else None
        importer = Importer(
            Scope.parse(scope),
            OPERATOR,
            approver,
            options["include_flagged"],
            dry_run,
            origin.source,
            options["internal"],
        )
        importer.check()
        items = read_path(path, origin.url_prefix)
        lines = load(items, importer, sync=sync, adopt=options["adopt"], is_source_guessed=is_guessed)
        counts: Counter[Result | Skip] = Counter()
        with progress_bars() as bars, nullcontext() if dry_run else indexing_alongside(bars):
            for line in bars.track(lines, description="Reading"):
                counts[line.result] += 1
                if line.remark or (dry_run and line.result != Result.UNCHANGED):
                    stream = self.stderr if line.result == Result.REFUSED else self.stdout
                    stream.write(printable(f"{line.place}: {WORDS[line.result]}. {line.remark}".strip()))
            self.stdout.write(f"{'Dry run, nothing changed' if dry_run else scope}: {summary(counts)}.")
        if counts[Result.REFUSED]:
            raise CommandError("Some items were refused; each is listed above with its cause.")
