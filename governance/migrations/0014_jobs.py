from typing import Any

from django.db import migrations, models


def queue_unfinished_uploads(apps: Any, schema_editor: Any) -> None:
    job, upload = apps.get_model("governance", "Job"), apps.get_model("governance", "Upload")
    for space_id in set(upload.objects.filter(finished_at=None).values_list("space_id", flat=True)):
        job.objects.create(kind="uploads", space_id=space_id)


class Migration(migrations.Migration):
    dependencies = [("governance", "0013_end_leftover_credentials")]

    operations = [
        migrations.CreateModel(
            "Job",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=32)),
                ("space_id", models.BigIntegerField()),
                ("queued", models.BooleanField(default=True)),
                ("worker", models.CharField(default="", max_length=32)),
                ("failures", models.IntegerField(default=0)),
                ("waits_until", models.DateTimeField(null=True)),
                ("waits_since", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "space_id"), name="one_job_a_kind_and_space")
                ]
            },
        ),
        migrations.RemoveField("historycheck", "leased_until"),
        migrations.RemoveField("historycheck", "wanted"),
        migrations.RemoveField("upload", "leased_until"),
        migrations.RenameIndex("upload", "upload_pending", "upload_owed"),
        migrations.RenameField("mailbox", "busy_until", "paused_until"),
        migrations.RenameModel("MailDebt", "PendingMail"),
        migrations.AlterField(
            "pendingmail",
            "person",
            models.ForeignKey("governance.actor", models.PROTECT, related_name="pending_mail"),
        ),
        migrations.RunPython(queue_unfinished_uploads, migrations.RunPython.noop),
    ]
