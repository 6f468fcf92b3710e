from typing import Any

from django.db import migrations

# SQLite drops a table's triggers when a migration remakes it, so such a migration must run these again.
TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS event_no_{change} BEFORE {change} ON governance_event "
        "BEGIN SELECT RAISE(ABORT, 'events are append-only'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_event_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'events are append-only'; END $$",
        "CREATE OR REPLACE TRIGGER event_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON governance_event "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_event_change()",
    ],
}


def add_triggers(apps: Any, schema_editor: Any) -> None:
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
