from typing import Any

from django.db import migrations, models
from django.db.models import F, Q
from django.utils import timezone


def end_unfinished_uploads(apps: Any, schema_editor: Any) -> None:
    """They have no source, and their files were never screened."""
    apps.get_model("governance", "UploadFile").objects.all().delete()
    apps.get_model("governance", "Upload").objects.filter(finished_at=None).update(
        finished_at=timezone.now(),
        failure="The server was upgraded before it ended. What went in is kept; upload it again.",
    )


def count_age_from_the_files_date(apps: Any, schema_editor: Any) -> None:
    undated = apps.get_model("governance", "Claim").objects.exclude(import_digest="")
    aged = undated.filter(live=True, observed_at=F("created_at"), last_reviewed__lt=F("created_at"))
    for space_id in set(aged.values_list("space_id", flat=True)):
        apps.get_model("governance", "Space").objects.filter(id=space_id).update(recompute_after=0)
        job = apps.get_model("governance", "Job")
        job.objects.update_or_create(kind="recompute", space_id=space_id, defaults={"queued": True})


class Migration(migrations.Migration):
    dependencies = [("governance", "0019_index_in_the_transaction")]

    operations = [
        migrations.AddField("claim", "import_source", models.TextField(null=True)),
        migrations.AddField("claim", "expires_at", models.DateTimeField(null=True)),
        migrations.AddField("claim", "as_proposed", models.JSONField(null=True)),
        migrations.AddIndex(
            "claim",
            models.Index(
                fields=["space", "import_source", "segment"],
                condition=Q(import_source__isnull=False),
                name="claim_import_source",
            ),
        ),
        migrations.AddIndex(
            "claim",
            models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="claim_expiry"),
        ),
        migrations.AddField("upload", "source", models.TextField(default="")),
        migrations.AddField("upload", "adopt", models.BooleanField(default=False)),
        migrations.RemoveField("uploadfile", "name"),
        migrations.RunPython(end_unfinished_uploads, migrations.RunPython.noop),
        migrations.RunPython(count_age_from_the_files_date, migrations.RunPython.noop),
    ]
