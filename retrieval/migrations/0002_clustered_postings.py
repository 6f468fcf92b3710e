from typing import Any

from django.db import migrations


def drop_row_ids(apps: Any, schema_editor: Any) -> None:
    """On SQLite a table with a composite key is otherwise stored twice: by row id, and by that key."""
    if schema_editor.connection.vendor != "sqlite":
        return
    for name in ("Posting", "TermCount"):
        model = apps.get_model("retrieval", name)
        definition, _ = schema_editor.table_sql(model)
        schema_editor.delete_model(model)
        schema_editor.execute(f"{definition} WITHOUT ROWID")


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0001_initial")]
    operations = [migrations.RunPython(drop_row_ids)]
