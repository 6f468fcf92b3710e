from django.db import migrations, models


def add_flag(name: str) -> migrations.RunSQL:
    """Django would copy the whole table on SQLite for each of these."""
    return migrations.RunSQL(
        f"ALTER TABLE governance_claim ADD COLUMN {name} boolean NOT NULL DEFAULT FALSE",
        f"ALTER TABLE governance_claim DROP COLUMN {name}",
        state_operations=[
            migrations.AddField("claim", name, models.BooleanField(default=False, db_default=False))
        ],
    )


class Migration(migrations.Migration):
    dependencies = [("governance", "0026_letter_pairs")]

    operations = [
        add_flag("for_customers"),
        add_flag("publication_requested"),
        add_flag("kept_internal"),
        migrations.AddField("upload", "internal", models.BooleanField(default=False)),
        migrations.CreateModel(
            "PublicationVote",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey("governance.claim", models.PROTECT, db_index=False, related_name="+"),
                ),
                (
                    "person",
                    models.ForeignKey("governance.actor", models.PROTECT, db_index=False, related_name="+"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("claim", "person"), name="one_vote_a_person")]
            },
        ),
    ]
