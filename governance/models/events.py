from datetime import UTC
from typing import Any

from django.db import models
from django.db.models import Q

from governance.rules.history import EDITED, Action


class Note(models.Model):
    """An event's words, kept apart so that redaction can blank them and leave the event as it was."""

    text = models.TextField()


class Event(models.Model):
    """Append-only: database triggers refuse every update and deletion."""

    space = models.ForeignKey("Space", models.PROTECT, db_index=False, related_name="+")
    number = models.BigIntegerField()
    action = models.CharField(max_length=24)
    # None for a worker or the operator; `via` says which.
    actor = models.ForeignKey("Actor", models.PROTECT, null=True, related_name="+")
    via = models.CharField(max_length=8)
    at = models.DateTimeField()
    claim = models.ForeignKey("Claim", models.PROTECT, null=True, related_name="events")
    episode = models.ForeignKey("Episode", models.PROTECT, null=True, db_index=False, related_name="events")
    # Whom it concerns: the one granted, suspended, asked, or told of a decision.
    subject = models.ForeignKey("Actor", models.PROTECT, null=True, db_index=False, related_name="+")
    note = models.ForeignKey(Note, models.PROTECT, null=True, db_index=False, related_name="+")
    note_digest = models.CharField(max_length=64, default="")
    # The claim stopped being live here.
    recalls = models.BooleanField(default=False)
    # Numbers, ids and digests; never free text, which could not be redacted.
    data = models.JSONField(default=dict)
    seal = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "number"], name="event_number_once")]
        indexes = [
            models.Index(fields=["space", "action", "number"], name="event_action"),
            models.Index(fields=["space", "actor", "number"], name="event_actor"),
            models.Index(fields=["space", "at", "number"], name="event_time"),
            models.Index(fields=["subject", "id"], condition=Q(subject__isnull=False), name="event_subject"),
            models.Index(fields=["id"], condition=Q(recalls=True), name="event_recall"),
        ]

    @property
    def shown_action(self) -> str:
        """As `Claim.shown_state`: the rejection that names a successor is an edit."""
        return EDITED if self.action == Action.REJECTED and "other" in self.data else self.action

    @property
    def basis(self) -> str:
        return self.note.text if self.note else ""

    @property
    def record(self) -> dict[str, Any]:
        """What its seal covers."""
        return {
            "space": self.space.name,
            "number": self.number,
            "action": self.action,
            "actor": self.actor and self.actor.name,
            "via": self.via,
            "at": self.at.astimezone(UTC).isoformat(),
            "claim": self.claim and self.claim.digest,
            "episode": self.episode and self.episode.uid,
            "subject": self.subject and self.subject.name,
            "note": self.note_digest,
            "recalls": self.recalls,
            "data": self.data,
        }
