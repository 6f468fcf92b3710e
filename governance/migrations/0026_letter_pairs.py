from itertools import islice
from typing import Any

from django.db import migrations, models

from governance.rules import letter_pairs


def fill_for_waiting_claims(apps: Any, schema_editor: Any) -> None:
    waiting = apps.get_model("governance", "Claim").objects.filter(lane__isnull=False)
    rows = iter(list(waiting.values_list("id", "headline")))
    columns = ", ".join(f"{name} = %s" for name in letter_pairs.COLUMNS)
    with schema_editor.connection.cursor() as cursor:
        while values := [(*letter_pairs.bits_of(text).values(), pk) for pk, text in islice(rows, 2000)]:
            cursor.executemany(f"UPDATE governance_claim SET {columns} WHERE id = %s", values)


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0025_replaced_drafts"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="claim",
            name="claim_lane",
        ),
        migrations.AddField(
            model_name="claim",
            name="headline_pairs_1",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="claim",
            name="headline_pairs_2",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="claim",
            name="headline_pairs_3",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("lane__isnull", False)),
                fields=[
                    "space",
                    "lane",
                    "-harm",
                    "id",
                    "headline_pairs_1",
                    "headline_pairs_2",
                    "headline_pairs_3",
                    "headline",
                ],
                name="claim_lane",
            ),
        ),
        migrations.RunPython(fill_for_waiting_claims, migrations.RunPython.noop),
    ]
