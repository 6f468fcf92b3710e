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
    for pk, space_id, refs in claim.objects.values_list("id", "space_id", "refs").iterator():
        sources = sources_under(refs)
        if sources != [text_digest(ref) for ref in refs]:
            tag.objects.filter(claim_id=pk, kind="ref").delete()
            tag.objects.bulk_create(tag(claim_id=pk, space_id=space_id, kind="ref", value=s) for s in sources)
    # A report that was spelt differently from a ref now reaches it.
    space.objects.update(recompute_after=0)
    for space_id in space.objects.values_list("id", flat=True):
        job.objects.update_or_create(kind="recompute", space_id=space_id, defaults={"queued": True})


class Migration(migrations.Migration):
    dependencies = [("governance", "0021_report_versions")]

    operations = [migrations.RunPython(use_normal_forms, migrations.RunPython.noop)]
