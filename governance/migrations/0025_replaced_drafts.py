from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def name_their_successors(apps: Any, schema_editor: Any) -> None:
    claims = apps.get_model("governance", "Claim").objects
    revisions = claims.filter(line=OuterRef("line"), predecessor=OuterRef("pk")).order_by("id")
    replaced = claims.filter(retired=True, superseded_by=None, decision_basis="Replaced by a revision.")
    replaced.update(superseded_by=Subquery(revisions.values("id")[:1]))


class Migration(migrations.Migration):
    dependencies = [("governance", "0024_live_notes")]

    operations = [migrations.RunPython(name_their_successors, migrations.RunPython.noop)]
