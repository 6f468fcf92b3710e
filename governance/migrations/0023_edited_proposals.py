from typing import Any

from django.db import migrations


def mark_edited(apps: Any, schema_editor: Any) -> None:
    claim, event = apps.get_model("governance", "Claim"), apps.get_model("governance", "Event")
    edits = event.objects.filter(action="rejected", data__has_key="other")
    claim.objects.filter(id__in=edits.values("claim_id")).update(closed_as="edited")


class Migration(migrations.Migration):
    dependencies = [("governance", "0022_normal_uris")]

    operations = [migrations.RunPython(mark_edited, migrations.RunPython.noop)]
