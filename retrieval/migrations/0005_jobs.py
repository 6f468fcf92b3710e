from typing import Any

from django.db import migrations


def queue_unanswered_batches(apps: Any, schema_editor: Any) -> None:
    job, batch = apps.get_model("governance", "Job"), apps.get_model("retrieval", "Resolution")
    for space_id in set(batch.objects.filter(done=False).values_list("space_id", flat=True)):
        job.objects.create(kind="batches", space_id=space_id)


class Migration(migrations.Migration):
    dependencies = [("governance", "0014_jobs"), ("retrieval", "0004_rebuilding")]

    operations = [
        migrations.RemoveField("resolution", "leased_until"),
        migrations.RunPython(queue_unanswered_batches, migrations.RunPython.noop),
    ]
