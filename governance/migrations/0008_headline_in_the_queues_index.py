from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0007_recomputation_owed"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="claim",
            name="claim_lane",
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("lane__isnull", False)),
                fields=["space", "lane", "id", "headline"],
                name="claim_lane",
            ),
        ),
    ]
