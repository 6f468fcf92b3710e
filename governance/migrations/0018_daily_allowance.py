from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0017_endorsement_from_a_proposal"),
    ]

    operations = [
        migrations.AddField(
            model_name="grant",
            name="stored_bytes",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="grant",
            name="stored_on",
            field=models.DateField(null=True),
        ),
    ]
