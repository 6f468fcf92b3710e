from typing import Any

from django.db import migrations
from django.db.models import Q


def keep_published(apps: Any, schema_editor: Any) -> None:
    """Approval used to mean publication. Of what still waits, only imports and revisions of articles ask for it."""
    claim, approval, vote = (
        apps.get_model("governance", name) for name in ("Claim", "Approval", "PublicationVote")
    )
    publishable = claim.objects.filter(sensitivity="normal", audience__in=["scope", "owner", "public"])
    publishable.filter(approved=True).update(for_customers=True)
    published = claim.objects.filter(live=True, for_customers=True)
    asking = publishable.filter(
        Q(author__kind="importer") | Q(line__in=published.values("line")), status="pending"
    )
    asking.update(for_customers=True)
    given = approval.objects.filter(claim__status="pending", claim__for_customers=True)
    vote.objects.bulk_create(vote(claim_id=each.claim_id, person_id=each.person_id) for each in given)


def queue_checks(apps: Any, schema_editor: Any) -> None:
    """See `actions.upgrades`, which records events and so cannot run here."""
    space, job = (apps.get_model("governance", name) for name in ("Space", "Job"))
    job.objects.bulk_create(job(kind="check_stored_claims", space_id=each.id) for each in space.objects.all())


class Migration(migrations.Migration):
    dependencies = [("governance", "0027_for_customers")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop) for step in (keep_published, queue_checks)
    ]
