from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_mail"),
    ]

    operations = [
        migrations.AddField(
            model_name="episode",
            name="erasure_owed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("erasure_owed", True)), fields=["id"], name="erasure_owed"
            ),
        ),
    ]
