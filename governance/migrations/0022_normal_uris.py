from itertools import islice
from typing import Any

from django.db import migrations

from governance.rules.history import text_digest
from governance.rules.uris import source_of, sources_under


def use_normal_forms(apps: Any, schema_editor: Any) -> None:
    change, claim, tag, space, job = (
        apps.get_model("governance", name) for name in ("ArtifactChange", "Claim", "Tag", "Space", "Job")
    )
    for pk, uri in list(change.objects.values_list("id", "uri")):
        change.objects.filter(id=pk).update(source=source_of(uri))
    rows = claim.objects.values_list("id", "space_id", "refs").iterator()
    while chunk := list(islice(rows, 500)):
        changed = [
            (pk, space_id, sources)
            for pk, space_id, refs in chunk
            if (sources := sources_under(refs)) != [text_digest(ref) for ref in refs]
        ]
        tag.objects.filter(kind="ref", claim_id__in=[pk for pk, _, _ in changed]).delete()
        tag.objects.bulk_create(
            tag(claim_id=pk, space_id=space_id, kind="ref", value=source)
            for pk, space_id, sources in changed
            for source in sources
        )
    # A report that was spelt differently from a ref now reaches it.
    space.objects.update(recompute_after=0)
    for space_id in space.objects.values_list("id", flat=True):
        job.objects.update_or_create(kind="recompute", space_id=space_id, defaults={"queued": True})


class Migration(migrations.Migration):
    dependencies = [("governance", "0021_report_versions")]

    operations = [migrations.RunPython(use_normal_forms, migrations.RunPython.noop)]
