"""The record of mail owed and sent. It changes no knowledge, so it makes no events."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from governance.db.writing import writing
from governance.models import Event, Mailbox, MailDebt
from governance.queries.mail import takes_mail
from governance.rules.history import Action

LEASE = timedelta(minutes=5)


def owe_mail(events: Iterable[Event]) -> None:
    """Nothing is owed while mail is off, so turning it on sends no backlog."""
    if settings.MAIL:
        MailDebt.objects.bulk_create(
            MailDebt(event=event, person=event.subject)
            for event in events
            if event.action in (Action.PROPOSED, Action.ASKED)
            and event.subject
            and event.subject != event.actor
            and takes_mail(event.subject)
        )


def lease_mailbox(person_id: int) -> Mailbox | None:
    """Only the worker that gets the mailbox may write to its owner."""
    now = timezone.now()
    with writing():
        Mailbox.objects.get_or_create(person_id=person_id)
        free = Mailbox.objects.filter(Q(busy_until=None) | Q(busy_until__lte=now), person_id=person_id)
        if not free.update(busy_until=now + LEASE):
            return None
        return Mailbox.objects.select_related("person").get(person_id=person_id)


def release_mailbox(mailbox: Mailbox, not_before: datetime | None) -> None:
    with writing():
        Mailbox.objects.filter(pk=mailbox.pk).update(busy_until=not_before)


def settle_requests(mailbox: Mailbox, through: int, *, mailed: bool) -> None:
    now = timezone.now()
    with writing():
        mailbox.person.mail_debts.filter(pk__lte=through).delete()
        if mailed:
            same_day = mailbox.asked_at is not None and mailbox.asked_at.date() == now.date()
            mailbox.asked_at, mailbox.asked_that_day = now, mailbox.asked_that_day + 1 if same_day else 1
            mailbox.save(update_fields=["asked_at", "asked_that_day"])


def settle_digest(mailbox: Mailbox, day: date) -> None:
    with writing():
        Mailbox.objects.filter(pk=mailbox.pk).update(digested_on=day)
