from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0003_tally_once"),
    ]

    operations = [
        migrations.AddField(
            model_name="indexstate",
            name="is_rebuilding",
            field=models.BooleanField(default=False),
        ),
    ]
