import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0011_last_change"),
    ]

    operations = [
        migrations.AddField(
            model_name="grant",
            name="tokens_after",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="onetimelink",
            name="issuer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="token",
            name="last_used_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="only",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="token",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.space",
            ),
        ),
    ]
