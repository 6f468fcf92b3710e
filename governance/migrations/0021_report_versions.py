from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0020_import_sources")]

    operations = [
        migrations.AddField("artifactchange", "source", models.CharField(default="", max_length=64)),
        migrations.AddField("artifactchange", "dismissed", models.BooleanField(default=False)),
        migrations.AddIndex("artifactchange", models.Index(fields=["space", "source"], name="change_source")),
        migrations.CreateModel(
            "ReportedVersion",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "space",
                    models.ForeignKey("governance.space", models.PROTECT, db_index=False, related_name="+"),
                ),
                (
                    "reporter",
                    models.ForeignKey("governance.actor", models.PROTECT, db_index=False, related_name="+"),
                ),
                ("digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("space", "digest", "reporter"), name="one_version_a_reporter"
                    )
                ]
            },
        ),
    ]
