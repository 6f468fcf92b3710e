from typing import Any

from django.db import migrations


def mark_unbuilt(apps: Any, schema_editor: Any) -> None:
    """The next start rebuilds an index of no model."""
    state = apps.get_model("retrieval", "IndexState")
    if apps.get_model("governance", "Claim").objects.exists():
        state.objects.update_or_create(id=1, defaults={"model_identity": ""})
    else:
        state.objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("governance", "0019_index_in_the_transaction"), ("retrieval", "0005_jobs")]

    operations = [
        migrations.DeleteModel("Passage"),
        migrations.DeleteModel("Posting"),
        migrations.DeleteModel("TermCount"),
        migrations.RemoveField("indexstate", "is_rebuilding"),
        migrations.RunPython(mark_unbuilt),
    ]
