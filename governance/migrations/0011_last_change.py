from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0010_next_state")]

    operations = [migrations.AddField("claim", "last_change", models.BigIntegerField(null=True))]
