"""The one exception to keeping everything. `erasures` then clears the files."""

from django.db.models import Q, QuerySet

from governance.actions import erasures, transitions
from governance.actions.change import Change, changing
from governance.actions.search_index import search_index
from governance.errors import Conflict
from governance.models import ArtifactChange, Claim, Endorsement, Episode, Event, Link, Note, Tag, Upload
from governance.queries.claims import whole_claims
from governance.queries.episodes import get_episode
from governance.rules.access import Caller
from governance.rules.history import WITH_A_CORRECTIONS_REASON, Action, text_digest
from governance.rules.permissions import Operation
from governance.rules.states import ClosedAs
from governance.rules.submissions import Reason

TEXTS = (
    *("statement", "title", "key", "subject", "future_use", "provenance", "limitations", "session"),
    *("freshness_rationale", "fingerprint"),
)
LISTS = ("topics", "refs", "marks", "queued_because")


def redact_claim(digest: str, reason: Reason, *, by: Caller) -> Claim:
    reason.refuse_secrets()
    with changing(by) as change:
        claim = change.claim_for(Operation.REDACT, digest)
        for each in (claim, *change.hold(_joined_by_a_merge(claim))):
            _redact(change, each, reason)
    erasures.try_now()
    return claim


def _joined_by_a_merge(claim: Claim) -> QuerySet[Claim]:
    """The corrections that took in its words, and the proposal whose words it took in."""
    taken_in = Q(id=claim.merges_id or 0, closed_as=ClosedAs.MERGED)
    return whole_claims().filter(Q(merges=claim) | taken_in, redacted=False)


def _redact(change: Change, claim: Claim, reason: Reason) -> None:
    # A correction's reason speaks of two claims, and is recorded on both.
    naming_it = Q(claim__line=claim.line, data__other=claim.digest, action__in=WITH_A_CORRECTIONS_REASON)
    _blank_notes(claim.events.all())
    _blank_notes(Event.objects.filter(naming_it))
    edited = Event.objects.filter(naming_it, action=Action.REJECTED, claim__redacted=False)
    Claim.objects.filter(id__in=edited.values("claim_id")).update(decision_basis="")
    claim.endorsements.update(basis="", method="", refs=[])
    if claim.closed_as == ClosedAs.CONFLICT:
        # The reviewer's words on it also stand as an objection to the other claim.
        objections = Endorsement.objects.filter(proposal=claim)
        _blank_notes(
            Event.objects.filter(claim_id__in=objections.values("claim_id"), data__proposal=claim.digest)
        )
        objections.update(basis="")
    Link.objects.filter(Q(source=claim) | Q(target=claim), kind=Link.Kind.LOOKALIKE).delete()
    uris = [text_digest(ref) for ref in claim.refs]
    claim.tags.exclude(kind=Tag.Kind.SHARED_WITH).delete()
    if claim.import_digest:
        # The reports of uploads name files and keys.
        Upload.objects.filter(space_id=claim.space_id).exclude(finished_at=None).delete()

    blanks: dict[str, object] = {**dict.fromkeys(TEXTS, ""), **{name: [] for name in LISTS}}
    blanks |= {"lesson": None, "headline": "Redacted", "redacted": True}
    for name, blank in blanks.items():
        setattr(claim, name, blank)
    claim.save(update_fields=list(blanks))
    was_open = claim.live or claim.pending
    transitions.close(change, claim, Action.REDACTED, reason.reason)
    transitions.end(change, [claim] if was_open else [], transitions.Closing.REVOKED)
    change.touch(claim)
    search_index().remove(claim)
    erasures.queue()
    change.flush()
    _forget_changes(claim.space_id, uris)


def redact_episode(uid: str, reason: Reason, *, by: Caller) -> Episode:
    reason.refuse_secrets()
    with changing(by) as change:
        episode = get_episode(by, uid)
        by.membership(episode.space.name, "admin")
        if episode.redacted:
            raise Conflict("This episode has been redacted already.")
        episode.content, episode.refs, episode.redacted = "", [], True
        erasures.queue()
        episode.save()
        change.record(Action.REDACTED, episode, reason.reason)
    erasures.try_now()
    return episode


def _forget_changes(space_id: int, uris: list[str]) -> None:
    """A change report repeats the URI, and is needed only while some claim refers to that."""
    still_cited = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.REF, value__in=uris)
    reports = ArtifactChange.objects.filter(space_id=space_id, uri_digest__in=uris)
    reports.exclude(uri_digest__in=still_cited.values("value")).delete()


def _blank_notes(events: QuerySet[Event]) -> None:
    Note.objects.filter(id__in=events.values("note_id")).update(text="")
