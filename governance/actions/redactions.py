"""The one exception to keeping everything. `erasures` then clears the files."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet
from pydantic import Field

from governance.actions import erasures, transitions, uploads
from governance.actions.change import Change, changing
from governance.actions.search_index import search_index
from governance.db.prefixes import full_id
from governance.errors import Conflict, Invalid
from governance.models import ArtifactChange, Claim, Endorsement, Episode, Event, Link, Note, Tag
from governance.queries.episodes import get_episode
from governance.queries.versions import other_versions
from governance.rules.access import Caller
from governance.rules.fields import ClaimIds
from governance.rules.history import WITH_A_CORRECTIONS_REASON, Action
from governance.rules.letter_pairs import bits_of
from governance.rules.permissions import Operation
from governance.rules.states import ClosedAs
from governance.rules.submissions import Reason
from governance.rules.uris import sources_under
from governance.rules.versions import Holds

TEXTS = (
    *("statement", "title", "key", "subject", "future_use", "provenance", "limitations", "session"),
    *("freshness_rationale", "fingerprint"),
)
LISTS = ("topics", "refs", "marks", "queued_because")


class Redaction(Reason):
    keep: ClaimIds = Field([], description="Other versions to leave, although they share its text")
    also: ClaimIds = Field([], description="Other versions to redact, whatever they hold")


class Redacted(NamedTuple):
    claim: Claim
    # The ids of the claims that went with it, and of its versions that still have their text.
    also: list[str]
    kept: list[str]


def redact_claim(digest: str, redaction: Redaction, *, by: Caller) -> Redacted:
    """The other versions that hold its text go with it."""
    redaction.refuse_secrets()
    with changing(by) as change:
        claim = change.claim_for(Operation.REDACT, digest)
        versions = {each.digest: (holds, each.live) for each, holds in other_versions(claim)}
        keep, also = (_named(claim, versions, field, getattr(redaction, field)) for field in ("keep", "also"))
        if keep & also:
            raise Invalid.about("keep", "A version cannot be in both keep and also")
        chosen = _chosen(versions, keep, also)
        joined = [merge.digest for each in (claim.digest, *chosen) for merge in _joined_by_a_merge(each)]
        others = [other for other in dict.fromkeys([*chosen, *joined]) if other not in (claim.digest, *keep)]
        _redact(change, claim, redaction)
        for other in others:
            # Read only now, since each redaction can change the next version.
            _redact(change, change.claim_for(Operation.REDACT, other), redaction)
    erasures.try_now()
    return Redacted(claim, others, [other for other in versions if other not in others])


def _chosen(versions: Mapping[str, tuple[Holds, bool]], keep: set[str], also: set[str]) -> list[str]:
    """A guess about a live version could leave a secret in use, or erase a sound article for good."""
    live = {other: holds for other, (holds, is_live) in versions.items() if is_live}
    if open_ := [other for other in live if live[other] == Holds.PERHAPS and other not in keep | also]:
        raise Conflict(
            f"Nothing was redacted. A live version has names or numbers from this text: {', '.join(open_)}. "
            "Read it, then name it in also to erase it too, or in keep to leave it."
        )
    going = (Holds.YES, Holds.PERHAPS) if also & live.keys() else (Holds.YES,)
    return [
        other
        for other, (holds, _) in versions.items()
        if (holds in going or other in also) and other not in keep
    ]


def _named(claim: Claim, versions: Collection[str], field: str, ids: list[str]) -> set[str]:
    """A mistyped id must not cost a version that was to be kept."""
    others = Claim.objects.filter(Q(line=claim.line) | Q(digest__in=list(versions))).exclude(id=claim.id)
    digests = {full_id(others, "digest", given) for given in ids}
    if digests and others.filter(digest__in=digests).count() < len(digests):
        raise Invalid.about(field, "Name only other versions of this claim")
    return digests


def _joined_by_a_merge(digest: str) -> QuerySet[Claim]:
    """The corrections that took in its words, and the proposal whose words it took in."""
    claim = Claim.objects.filter(digest=digest)
    taken_in = Q(id__in=claim.values("merges_id"), closed_as=ClosedAs.MERGED)
    return Claim.objects.filter(Q(merges__in=claim) | taken_in, redacted=False).only("digest")


def _redact(change: Change, claim: Claim, reason: Reason) -> None:
    # The reason for a correction or a replacement speaks of two claims, and is recorded on both.
    lines = {claim.line, (claim.replaces or claim).line}
    naming_it = Q(claim__line__in=lines, data__other=claim.digest, action__in=WITH_A_CORRECTIONS_REASON)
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
    uris = sources_under(claim.refs)
    claim.tags.exclude(kind=Tag.Kind.SHARED_WITH).delete()
    if claim.import_digest:
        uploads.forget_reports(claim.space_id)

    blanks: dict[str, object] = {**dict.fromkeys(TEXTS, ""), **{name: [] for name in LISTS}}
    # A source is often named after its one file.
    blanks |= {"import_source": None, "as_proposed": None if claim.as_proposed is None else {}}
    blanks |= {"lesson": None, "headline": "Redacted", "redacted": True, **bits_of("Redacted")}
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
    reports = ArtifactChange.objects.filter(space_id=space_id, source__in=uris)
    reports.exclude(source__in=still_cited.values("value")).delete()


def _blank_notes(events: QuerySet[Event]) -> None:
    Note.objects.filter(id__in=events.values("note_id")).update(text="")
