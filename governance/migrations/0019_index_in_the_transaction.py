from typing import Any

from django.db import migrations


def queue_unfinished_erasures(apps: Any, schema_editor: Any) -> None:
    job, episode, pending = (apps.get_model("governance", name) for name in ("Job", "Episode", "IndexDebt"))
    if (
        episode.objects.filter(erasure_owed=True).exists()
        or pending.objects.filter(claim__redacted=True).exists()
    ):
        job.objects.create(kind="erase_in_database", space_id=0)


class Migration(migrations.Migration):
    dependencies = [("governance", "0018_daily_allowance")]

    operations = [
        migrations.RunPython(queue_unfinished_erasures, migrations.RunPython.noop),
        migrations.DeleteModel("IndexDebt"),
        migrations.RemoveIndex("episode", "erasure_owed"),
        migrations.RemoveField("episode", "erasure_owed"),
    ]
