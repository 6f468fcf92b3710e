"""The one exception to keeping everything. The index is purged by whoever pays the debt left here."""

from django.db import connection
from django.db.models import Q, QuerySet

from governance.actions import outcomes
from governance.actions.change import changing
from governance.actions.standing import owe_indexing
from governance.errors import Conflict
from governance.models import Claim, Episode, Event, Note, Tag
from governance.queries.episodes import get_episode
from governance.rules.access import Caller
from governance.rules.history import Action
from governance.rules.permissions import Act
from governance.rules.submissions import Reason

TEXTS = (
    *("statement", "title", "key", "subject", "future_use", "provenance", "limitations", "session"),
    *("freshness_rationale", "fingerprint"),
)
LISTS = ("topics", "refs", "marks", "queued_because")


def redact_claim(digest: str, reason: Reason, *, by: Caller) -> Claim:
    reason.refuse_secrets()
    with changing(by) as change:
        claim = change.claim_for(Act.REDACT, digest)
        correcting_it = Q(action=Action.CORRECTED, claim__line=claim.line, claim__predecessor=claim)
        _blank_notes(claim.events.all())
        _blank_notes(Event.objects.filter(correcting_it))
        claim.endorsements.update(basis="", method="", refs=[])
        claim.tags.exclude(kind=Tag.Kind.SHARED_WITH).delete()

        blanks: dict[str, object] = {**dict.fromkeys(TEXTS, ""), **{name: [] for name in LISTS}}
        blanks |= {"lesson": None, "headline": "Redacted", "redacted": True}
        for name, blank in blanks.items():
            setattr(claim, name, blank)
        claim.save(update_fields=list(blanks))
        was_open = claim.live or claim.pending
        outcomes.close(change, claim, Action.REDACTED, reason.reason)
        outcomes.end(change, [claim] if was_open else [], outcomes.Closing.REVOKED)
        change.touch(claim)
        owe_indexing([claim], needs_vectors=False)
    flush_deleted_text()
    return claim


def redact_episode(uid: str, reason: Reason, *, by: Caller) -> Episode:
    reason.refuse_secrets()
    with changing(by) as change:
        episode = get_episode(by, uid)
        by.membership(episode.space.name, "admin")
        if episode.redacted:
            raise Conflict("This episode has been redacted already.")
        episode.content, episode.refs, episode.redacted = "", [], True
        episode.save()
        change.record(Action.REDACTED, episode, reason.reason)
    flush_deleted_text()
    return episode


def _blank_notes(events: QuerySet[Event]) -> None:
    Note.objects.filter(id__in=events.values("note_id")).update(text="")


def flush_deleted_text() -> None:
    """SQLite zeroes what is deleted, but keeps earlier copies of each page in its write-ahead log."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
