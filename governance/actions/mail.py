"""The record of mail pending and sent. It changes no knowledge, so it makes no events."""

from collections.abc import Iterable
from datetime import date, datetime

from django.conf import settings
from django.utils import timezone

from governance.actions import jobs
from governance.db.writing import writing
from governance.models import Event, Mailbox, PendingMail
from governance.queries.mail import takes_mail
from governance.rules.history import Action

JOB = "mail"


def queue_mail(events: Iterable[Event]) -> None:
    """Nothing is queued while mail is off, so turning it on sends no backlog."""
    if settings.MAIL and PendingMail.objects.bulk_create(
        PendingMail(event=event, person=event.subject)
        for event in events
        if event.action in (Action.PROPOSED, Action.ASKED)
        and event.subject
        and event.subject != event.actor
        and takes_mail(event.subject)
    ):
        jobs.queue(JOB)


def open_mailbox(person_id: int) -> Mailbox:
    with writing():
        return Mailbox.objects.select_related("person").get_or_create(person_id=person_id)[0]


def pause_mailbox(mailbox: Mailbox, until: datetime) -> None:
    with writing():
        Mailbox.objects.filter(pk=mailbox.pk).update(paused_until=until)


def settle_requests(mailbox: Mailbox, through: int, *, mailed: bool) -> None:
    now = timezone.now()
    with writing():
        mailbox.person.pending_mail.filter(pk__lte=through).delete()
        if mailed:
            same_day = mailbox.asked_at is not None and mailbox.asked_at.date() == now.date()
            mailbox.asked_at, mailbox.asked_that_day = now, mailbox.asked_that_day + 1 if same_day else 1
            mailbox.save(update_fields=["asked_at", "asked_that_day"])


def settle_digest(mailbox: Mailbox, day: date) -> None:
    with writing():
        Mailbox.objects.filter(pk=mailbox.pk).update(digested_on=day)
