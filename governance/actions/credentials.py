"""When a membership, a password or a person ends, so does all that could restore the access.

Each function runs inside the transaction of its cause, after that has been saved. Nothing ended here is ever
brought back. A log-in is checked against the password and `times_deactivated`, so it ends when either changes.
"""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Max, Q

from governance.actions import access_log, deliveries
from governance.actions.change import Change
from governance.models import AccessEntry, Actor, Grant, OneTimeLink, Token, Webhook
from governance.queries.members import spaces_of
from governance.rules.access import token_reaches
from governance.rules.history import Action


def after_membership_ended(change: Change, ended: Grant) -> None:
    actor = ended.actor
    ended.tokens_after = actor.tokens.aggregate(newest=Max("id"))["newest"] or 0
    ended.save(update_fields=["tokens_after"])
    remaining = list(actor.grants.filter(removed=False))
    useless = [
        token
        for token in actor.tokens.filter(revoked_at=None)
        if not any(token_reaches(token.id, token.space_id, g.space_id, g.tokens_after) for g in remaining)
    ]
    revoke(change, useless, [ended.space_id, *(held.space_id for held in remaining)])
    OneTimeLink.objects.filter(person=actor).delete()
    after_role_changed(actor)
    if not remaining:
        # Whoever is given this name next may be someone else.
        actor.set_unusable_password()
        actor.email = ""
        actor.save(update_fields=["password", "email"])


def after_role_changed(actor: Actor) -> None:
    """An admin may have kept a link, so it lasts only while they could issue it again."""
    for link in OneTimeLink.objects.filter(Q(person=actor) | Q(issuer=actor), issuer__isnull=False):
        administered = Grant.objects.filter(actor=link.issuer, role="admin", removed=False)
        opened = Grant.objects.filter(actor=link.person, removed=False)
        if opened.exclude(space__in=administered.values("space")).exists():
            link.delete()
    still_admin = actor.grants.filter(role="admin", removed=False).values("space")
    deliveries.stop(actor.webhooks.exclude(space__in=still_admin), Webhook.Stopped.ACCESS_ENDED)


def after_password_replaced(change: Change, person: Actor) -> None:
    """Whoever knew the old one could have made tokens, links and webhooks with it."""
    deliveries.stop(person.webhooks.all(), Webhook.Stopped.ACCESS_ENDED)
    revoke(change, person.tokens.filter(revoked_at=None), spaces_of(person))
    OneTimeLink.objects.filter(Q(person=person) | Q(issuer=person)).delete()


def after_person_deactivated(change: Change, person: Actor) -> None:
    after_password_replaced(change, person)
    person.times_deactivated += 1
    person.save(update_fields=["times_deactivated"])


def after_identity_linked(person: Actor) -> None:
    """The provider is now their one way in. The password's end takes their other log-ins with it."""
    person.set_unusable_password()
    person.save(update_fields=["password"])
    OneTimeLink.objects.filter(person=person).delete()


def unlink(change: Change, person: Actor) -> None:
    """Without a provider nothing would lapse, so nothing that was got through it may remain."""
    access_log.record(AccessEntry.Kind.UNLINKED, person, f"By {change.by.name}")
    person.sso_issuer, person.sso_subject, person.lapses_at = "", "", None
    person.save(update_fields=["sso_issuer", "sso_subject", "lapses_at"])
    after_person_deactivated(change, person)


def extend_access(person: Actor, until: datetime) -> None:
    """A lapse only pauses tokens, since a holiday can cause one. It ends log-ins, and links made for others."""
    if person.has_lapsed:
        person.times_deactivated += 1
        OneTimeLink.objects.filter(issuer=person).delete()
    person.lapses_at = until
    person.save(update_fields=["times_deactivated", "lapses_at"])


def revoke(change: Change, tokens: Iterable[Token], recorded_in: list[int]) -> None:
    for token in tokens:
        token.revoked_at = change.now
        token.save(update_fields=["revoked_at"])
        access_log.record_token(AccessEntry.Kind.TOKEN_REVOKED, token, recorded_in, change.by)
        for space_id in recorded_in:
            change.record(Action.TOKEN_REVOKED, space_id, subject=token.actor, token=token.id)
