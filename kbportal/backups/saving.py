"""Reads every table from one snapshot, while others go on writing."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import JSONField, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from governance.db.snapshots import snapshot
from kbportal.backups import archive, schema

ROWS_A_CHUNK = 100

# Any model that is not named here is saved whole.
LEFT_OUT = {
    # The index, which a restore rebuilds.
    *("retrieval.IndexState", "retrieval.Vector", "retrieval.ChromaCollection", "retrieval.Passage"),
    *("retrieval.PendingClaim", "retrieval.Posting", "retrieval.TermCount"),
    "governance.IndexDebt",  # Only in data that is saved before its upgrade.
    # One that was used since the backup would work a second time.
    "governance.OneTimeLink",
    "governance.UploadFile",
    "governance.Job",
    "governance.WebhookSecret",
    # Customers' words, which must not outlive their time.
    *("retrieval.Question", "retrieval.Feedback", "retrieval.PendingErasure"),
}
# Until it ends, such work holds customers' messages or text that may yet be refused, which must not outlive it.
FINISHED: dict[str, dict[str, bool]] = {
    "retrieval.Resolution": {"done": True},
    "retrieval.ResolutionItem": {"resolution__done": True},
    "governance.Upload": {"finished_at__isnull": False},
    "governance.UploadLine": {"upload__finished_at__isnull": False},
}


def save(file: BinaryIO) -> int:
    """Returns the number of rows. The data is saved with the schema that it has, which may be an older one."""
    with snapshot():
        loader = MigrationLoader(connection)
        applied = schema.own(loader.applied_migrations)
        models = [
            model
            for label, model in schema.models_after(loader, applied).items()
            if label not in LEFT_OUT and model._meta.app_label not in schema.DJANGO_APPS
        ]
        chunks = (chunk for model in models for chunk in _chunks(model))
        return archive.write(file, archive.Header(timezone.now(), applied), chunks)


def _chunks(model: Any) -> Iterator[archive.Chunk]:
    label, fields = model._meta.label, model._meta.concrete_fields
    # JSON stays the text that the database holds: quicker, and a JSON null is not taken for SQL's.
    values = [Cast(f.attname, TextField()) if isinstance(f, JSONField) else f.attname for f in fields]
    stored = model._base_manager.filter(**FINISHED.get(label, {})).order_by("pk")
    rows = stored.values_list(*values).iterator(ROWS_A_CHUNK)
    while chunk := list(islice(rows, ROWS_A_CHUNK)):
        yield archive.Chunk(label, [field.attname for field in fields], chunk)
