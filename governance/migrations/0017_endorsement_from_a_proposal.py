import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0016_servings_and_recalls"),
    ]

    operations = [
        migrations.AddField(
            model_name="endorsement",
            name="proposal",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.claim",
            ),
        ),
    ]
