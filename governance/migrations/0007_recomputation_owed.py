from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0006_erasure_owed"),
    ]

    operations = [
        migrations.AddField(
            model_name="space",
            name="recompute_after",
            field=models.BigIntegerField(null=True),
        ),
    ]
