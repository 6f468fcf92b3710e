import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from governance.queries.exportable import Selection
from governance.rules.access import OPERATOR
from governance.rules.fields import Scope
from kbportal.importing.exporting import json_lines, markdown_files
from kbportal.management.base import PortalCommand
from kbportal.management.files import staged, staged_file

LEFT_OUT = {
    "in_segments": "in segments. Export each segment by itself",
    "sensitive": "sensitive or for selected members. --include-sensitive takes them",
    "private": "private to their authors. Only a backup holds them",
}


class Command(PortalCommand):
    help = "Writes a scope's live claims, or the public doctrine, as files that import reads back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            type=Path,
            nargs="?",
            help="a new .jsonl file, or a new folder for Markdown; without it, JSON Lines on standard output",
        )
        parser.add_argument("--scope")
        parser.add_argument(
            "--public", action="store_true", help="only approved public claims, with their lessons"
        )
        parser.add_argument(
            "--include-sensitive",
            action="store_true",
            help="also sensitive claims, and those for selected members",
        )

    def handle(self, path: Path | None, scope: str | None, public: bool, **options: Any) -> None:
        selection = Selection(
            OPERATOR, Scope.parse(scope) if scope else None, public, options["include_sensitive"]
        )
        total = selection.claims().count()
        if path is None:
            sys.stdout.buffer.writelines(json_lines(selection))
        elif path.exists() and (not path.is_dir() or any(path.iterdir())):
            # Files left from an earlier export would bring retired claims back.
            raise CommandError(f"{path} exists already. Remove it, or choose another name.")
        elif path.suffix.lower() in (".jsonl", ".ndjson"):
            with staged_file(path) as file:
                file.writelines(json_lines(selection))
        elif path.suffix.lower() in (".md", ".csv", ".tsv", ".json", ".zip"):
            raise CommandError("Name a .jsonl file, or a folder to hold one Markdown file for each claim.")
        else:
            _write_folder(path, selection)
        self.stderr.write(f"Claims exported: {total:,}.", str)
        for reason, count in selection.left_out().items():
            self.stderr.write(f"Left out: {count:,} {LEFT_OUT[reason]}.", str)


def _write_folder(path: Path, selection: Selection) -> None:
    with staged(path) as folder:
        folder.mkdir()
        for name, content in markdown_files(selection):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
