from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0023_edited_proposals"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(
                    ("live", True), models.Q(("audience", "session"), ("audience", "agent"), _connector="OR")
                ),
                fields=["author", "space", "live"],
                name="claim_live_note",
            ),
        ),
    ]
