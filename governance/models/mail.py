from django.db import models


class PendingMail(models.Model):
    """A person was asked for by name and has not been mailed. Written in the event's own transaction."""

    event = models.OneToOneField("Event", models.PROTECT, primary_key=True, related_name="+")
    person = models.ForeignKey("Actor", models.PROTECT, related_name="pending_mail")


class Mailbox(models.Model):
    """What one person has been sent lately."""

    person = models.OneToOneField("Actor", models.PROTECT, primary_key=True, related_name="mailbox")
    # The last day whose digest was sent, or found to be empty.
    digested_on = models.DateField(null=True)
    asked_at = models.DateTimeField(null=True)
    # Mails about requests on the day of `asked_at`.
    asked_that_day = models.IntegerField(default=0)
    # After a mail was refused, or to space mails out.
    paused_until = models.DateTimeField(null=True)
