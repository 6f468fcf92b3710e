from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retrieval", "0007_vectors_in_sql"),
    ]

    operations = [
        migrations.AddField(
            model_name="passage",
            name="sentence_vectors",
            field=models.BinaryField(null=True),
        ),
    ]
