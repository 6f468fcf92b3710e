"""A folder of articles and the imports of it, for tests."""

import json

from governance.actions.imports import Importer
from governance.models import Claim
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.fields import Scope
from kbportal.importing.loading import load
from kbportal.importing.reading import read_path


def run_import(path, scope="support", approver="ada", sync=True, source="docs", **options):
    items = read_path(path, options.pop("url_prefix", ""))
    loading = {name: options.pop(name, False) for name in ("adopt", "is_source_guessed")}
    approver = approver and caller_named(approver, "command")
    importer = Importer(Scope.parse(scope), OPERATOR, approver, source=source, **options)
    # Every report ends by counting what is for customers, which has tests of its own.
    return [line for line in load(items, importer, sync=sync, **loading) if line.place != "customers"]


def live(scope="support"):
    space, segment = Scope.parse(scope)
    claims = Claim.objects.filter(space__name=space, segment=segment, live=True)
    return dict(claims.values_list("key", "statement"))


class DocsFolder:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)

    def write(self, name, text, **front_matter):
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in front_matter.items())
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes((f"---\n{lines}---\n{text}" if lines else text).encode())

    def remove(self, name):
        (self.folder / name).unlink()

    def sync(self, **options):
        """Imports the folder, after a dry run that must say the same. Returns the lines by file or key."""
        stored = list(Claim.objects.order_by("id").values())
        predicted = run_import(self.folder, dry_run=True, **options)
        assert list(Claim.objects.order_by("id").values()) == stored
        lines = run_import(self.folder, **options)
        assert lines == predicted
        return {line.place.partition(":")[0]: line for line in lines}

    def results(self, **options):
        return {place: line.result for place, line in self.sync(**options).items()}


def newest(key):
    """As the cast's methods take it."""
    return {"id": Claim.objects.filter(key=key).latest("id").digest}
