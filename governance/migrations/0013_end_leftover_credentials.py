"""Ends the credentials that outlived a membership, a password or their issuer under version 0.1.0."""

from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import migrations
from django.db.models import Max, Min
from django.utils import timezone


def end_tokens_and_passwords(apps: Any, schema_editor: Any) -> None:
    Actor, Event, Grant = (apps.get_model("governance", name) for name in ("Actor", "Event", "Grant"))
    removals = Event.objects.filter(action="grant_removed", subject__isnull=False)
    for actor in Actor.objects.filter(id__in=removals.values("subject_id")):
        grants = Grant.objects.filter(actor=actor)
        for grant in grants:
            tokens = actor.tokens.all()
            if not grant.removed:
                last = removals.filter(subject=actor, space_id=grant.space_id).order_by("id").last()
                tokens = tokens.filter(created_at__lt=last.at) if last else tokens.none()
            grant.tokens_after = tokens.aggregate(newest=Max("id"))["newest"] or 0
            grant.save(update_fields=["tokens_after"])
        useless = actor.tokens.filter(revoked_at=None)
        reached_after = grants.filter(removed=False).aggregate(least=Min("tokens_after"))["least"]
        if reached_after is None:
            Actor.objects.filter(id=actor.id).update(password=make_password(None), email="")
        else:
            useless = useless.filter(id__lte=reached_after)
        useless.update(revoked_at=timezone.now())


def end_links(apps: Any, schema_editor: Any) -> None:
    Event, Grant, Link = (apps.get_model("governance", name) for name in ("Event", "Grant", "OneTimeLink"))
    for link in Link.objects.filter(person__isnull=False):
        about = Event.objects.filter(subject_id=link.person_id)
        last = about.filter(action__in=["link_issued", "grant_removed", "password_set"]).order_by("id").last()
        opened = Grant.objects.filter(actor_id=link.person_id, removed=False)
        stands = last and last.action == "link_issued" and opened.exists()
        if stands and last.actor_id:
            administered = Grant.objects.filter(
                actor_id=last.actor_id, actor__is_active=True, role="admin", removed=False
            )
            stands = not opened.exclude(space_id__in=administered.values("space_id")).exists()
        if stands:
            Link.objects.filter(id=link.id).update(issuer_id=last.actor_id)
        else:
            link.delete()


class Migration(migrations.Migration):
    dependencies = [("governance", "0012_credentials")]

    operations = [migrations.RunPython(end_tokens_and_passwords), migrations.RunPython(end_links)]
