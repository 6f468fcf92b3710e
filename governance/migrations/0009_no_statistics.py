from typing import Any

from django.db import migrations


def forget_statistics(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":
        for table in ("sqlite_stat1", "sqlite_stat4"):
            schema_editor.execute(f"DROP TABLE IF EXISTS {table}")


class Migration(migrations.Migration):
    dependencies = [("governance", "0008_headline_in_the_queues_index")]

    operations = [migrations.RunPython(forget_statistics, migrations.RunPython.noop)]
