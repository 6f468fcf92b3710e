import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0014_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="closed_as",
            field=models.CharField(db_default="", default="", max_length=12),
        ),
        migrations.AddField(
            model_name="claim",
            name="duplicate_group",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="claim",
            name="harm",
            field=models.SmallIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="claim",
            name="merges",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.claim",
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="replaces",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.claim",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="rewords",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="link",
            name="score",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="source_sentence",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="link",
            name="target_sentence",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("duplicate_group__isnull", False)),
                fields=["duplicate_group", "id"],
                name="claim_group",
            ),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(
                condition=models.Q(("merges__isnull", False)), fields=["merges"], name="claim_merges"
            ),
        ),
    ]
