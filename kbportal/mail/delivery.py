"""Sends pending mail. A mail is written as it goes out, from what its reader may see at that moment."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from email.utils import make_msgid, parseaddr
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone

from governance.actions import mail
from governance.models import Actor, Mailbox
from governance.queries.callers import caller_named
from governance.queries.mail import newest_pending, people_to_mail, takes_mail
from governance.rules.mail import next_request_mail
from kbportal.mail import messages
from kbportal.mail.configuration import MailSettings
from kbportal.mail.smtp import Backend

log = logging.getLogger(__name__)

SOON = timedelta(minutes=1)
LATER = timedelta(minutes=30)


def send_mail() -> Iterator[None]:
    server: MailSettings | None = settings.MAIL
    if not server:
        return
    now = timezone.now()
    digest_day = now.date() if now.hour >= server.digest_hour else None
    for person_id in people_to_mail(now, digest_day):
        mailbox = mail.open_mailbox(person_id)
        try:
            waits = [_send_digest(server, mailbox, digest_day), _send_requests(server, mailbox)]
        except OSError as error:
            log.warning("The server at KB_EMAIL_URL failed (%s); mail will be tried again.", _cause(error))
            mail.pause_mailbox(mailbox, timezone.now() + SOON)
            return
        if until := max(filter(None, waits), default=None):
            mail.pause_mailbox(mailbox, until)
        yield


def _send_digest(server: MailSettings, mailbox: Mailbox, day: date | None) -> datetime | None:
    """Returns when to come back, if it is still pending."""
    if not day or (mailbox.digested_on and mailbox.digested_on >= day):
        return None
    person = mailbox.person
    message = messages.digest(caller_named(person.name, "worker")) if takes_mail(person) else None
    if message and not _send(server, person, message):
        return timezone.now() + LATER
    mail.settle_digest(mailbox, day)
    return None


def _send_requests(server: MailSettings, mailbox: Mailbox) -> datetime | None:
    """Returns when to come back, if they are still pending."""
    person = mailbox.person
    if not (through := newest_pending(person)):
        return None
    if mailbox.asked_at:
        allowed_at = next_request_mail(mailbox.asked_at, mailbox.asked_that_day)
        if allowed_at > timezone.now():
            # No later than this, so that the pause does not hold up a digest.
            return min(allowed_at, timezone.now() + SOON)
    message = messages.requests(caller_named(person.name, "worker"), through) if takes_mail(person) else None
    if message and not _send(server, person, message):
        return timezone.now() + LATER
    mail.settle_requests(mailbox, through, mailed=message is not None)
    return None


def _send(server: MailSettings, person: Actor, message: messages.Message) -> bool:
    """False if this one mail was refused. It raises if no mail can get through."""
    headers = {
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{messages.page_url('account')}>",
        "Message-ID": make_msgid(domain=parseaddr(server.sender)[1].rpartition("@")[2]),
    }
    backend = Backend(server)
    try:
        backend.open()
        backend.send_messages([EmailMessage(*message, server.sender, [person.email], headers=headers)])
    except (SMTPRecipientsRefused, SMTPDataError) as error:
        log.warning("Mail to %s was refused (%s), and will be tried again.", person.name, _cause(error))
        return False
    finally:
        # A mail that was accepted is sent, however the conversation ends.
        with suppress(OSError):
            backend.close()
    return True


def _cause(error: OSError) -> str:
    """Not the server's own words, which can quote the mail."""
    return f"{type(error).__name__} {getattr(error, 'smtp_code', None) or error.strerror or ''}".strip()
