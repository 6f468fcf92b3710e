from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0009_no_statistics")]

    operations = [
        migrations.RemoveIndex("claim", "claim_turn"),
        migrations.RenameField("claim", "turns_at", "next_state_at"),
        migrations.RenameField("claim", "turns_to", "next_state"),
        migrations.AddIndex(
            "claim",
            models.Index(
                fields=["space", "next_state_at"],
                condition=models.Q(next_state_at__isnull=False),
                name="claim_next_state",
            ),
        ),
    ]
