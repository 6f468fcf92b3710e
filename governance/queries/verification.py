"""Checks that the history is whole, and that claims, their evidence and episodes still say what it vouches for."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import F, Q

from governance.models import (
    Approval,
    Claim,
    Endorsement,
    Episode,
    Event,
    PolicyVersion,
    PublicationVote,
    Space,
)
from governance.models.claims import LONG_TEXT
from governance.queries.claims import CHUNK_SIZE, in_chunks, whole_claims
from governance.queries.history import events
from governance.rules.content import claim_id, digest_of, headline
from governance.rules.history import (
    CLOSINGS,
    EDITED,
    WITH_A_CORRECTIONS_REASON,
    Action,
    digest_if_any,
    endorsements_digest,
    seal,
    text_digest,
)
from governance.rules.states import ClosedAs, reach

OBJECTIONS = (Action.CONTRADICTED, Action.CONFLICT_OPENED)
STANCES = (*OBJECTIONS, Action.CORROBORATED, Action.REPEATED)
CLOSED_AS: dict[str, str] = {EDITED: ClosedAs.EDITED} | {action: how for how, action in CLOSINGS.items()}
# What every outcome has, except those of version 0.1.0.
AT_FIRST = {"kept_internal": False, "expires_at": None}


class _Stance(NamedTuple):
    """What an endorsement's row and its event both say."""

    actor_id: int | None
    at: datetime
    objects: bool
    rival: str | None
    overruled: bool
    basis_digest: str


@dataclass
class _Backing:
    """Who spoke for or against one claim."""

    stances: Counter[_Stance] = field(default_factory=Counter)
    # Each endorsement's actor, time, and digest of its method, refs and episodes. Version 0.1.0 recorded none.
    evidence: set[tuple[int | None, datetime, str]] = field(default_factory=set, compare=False)
    approvers: set[int | None] = field(default_factory=set)
    # What rulings did with it: the claims that it replaces and merges, and how it was closed.
    replaces: str | None = None
    merges: str | None = None
    closed_as: str = ""
    # Votes to publish it are dropped once they are counted, so the history may know of more than are stored.
    voters: set[int | None] = field(default_factory=set, compare=False)


@dataclass
class _Vouched:
    """What the chain says. The first three are of one chunk of claims at a time, to bound the memory."""

    outcomes: dict[int, dict[str, Any]] = field(default_factory=dict)
    # When each claim's latest event was.
    times: dict[int, datetime] = field(default_factory=dict)
    backing: defaultdict[int, _Backing] = field(default_factory=lambda: defaultdict(_Backing))
    episodes: dict[int, str] = field(default_factory=dict)
    policies: dict[int, str] = field(default_factory=dict)
    # Claims and episodes, by the ids that callers see.
    redacted: set[str | None] = field(default_factory=set)
    blank_notes: list[tuple[int, set[str]]] = field(default_factory=list)


def faults(space_id: int) -> Iterator[str]:
    """Each fault in words; none for a sound space. It may run beside writers."""
    space = Space.objects.get(id=space_id)
    vouched = _Vouched()
    yield from _chain_faults(space, vouched)
    later = Event.objects.filter(space=space, number__gt=space.head_number)
    redacted_since = {_about(event) for event in later.filter(action=Action.REDACTED)}
    for number, about in vouched.blank_notes:
        if not about & (vouched.redacted | redacted_since):
            yield f"The text of event {number} was removed without a redaction."
    for claims in in_chunks(whole_claims(), Q(space=space)):
        yield from _replay([claim.id for claim in claims], space.head_number, vouched)
        backing, open_ids = _stored_backing([claim.id for claim in claims])
        for claim in claims:
            fault = _claim_fault(claim, open_ids[claim.id], vouched)
            recorded = vouched.backing.pop(claim.id, _Backing())
            if claim.digest in vouched.redacted:
                recorded.evidence.clear()
            fault = fault or _backing_fault(backing[claim.id], recorded)
            if fault and not later.filter(claim=claim).exists():
                yield f"Claim {claim.digest} {fault}."
    for episode in Episode.objects.filter(space=space).iterator(CHUNK_SIZE):
        blanked = episode.uid in vouched.redacted and not episode.content and not episode.refs
        sound = blanked or vouched.episodes.get(episode.id) == episode.digest
        if not sound and not later.filter(episode=episode).exists():
            yield f"Episode {episode.uid} was edited."
    stored = PolicyVersion.objects.filter(space=space)
    digests = {version.number: digest_of([version.segment, version.values]) for version in stored}
    if digests != vouched.policies and not later.filter(action=Action.POLICY_CHANGED).exists():
        yield "A policy version was edited, added or removed."


def _chain_faults(space: Space, vouched: _Vouched) -> Iterator[str]:
    number, previous = 0, ""
    chain = events().filter(space=space, number__lte=space.head_number).order_by("number")
    for event in chain.iterator(CHUNK_SIZE):
        if event.number != number + 1:
            yield f"Events {number + 1} to {event.number - 1} are missing."
        elif event.seal != seal(previous, event.record):
            yield f"Event {event.number} was edited or moved."
        if event.note_digest and not event.basis:
            other = event.data.get("other") if event.action in WITH_A_CORRECTIONS_REASON else None
            other = other or event.data.get("proposal")
            vouched.blank_notes.append((event.number, set(filter(None, (_about(event), other)))))
        elif text_digest(event.basis) != event.note_digest:
            yield f"The text of event {event.number} was edited."
        _remember(event, vouched)
        number, previous = event.number, event.seal
    if (number, previous) != (space.head_number, space.head_seal):
        yield f"The history ends at event {number}, not at the recorded end, event {space.head_number}."
    beyond = Event.objects.filter(space=space).order_by("-number").values_list("number", flat=True).first()
    if (beyond or 0) > Space.objects.get(id=space.id).head_number:
        yield f"Event {beyond} lies past the recorded end of the history."


def _replay(claim_ids: list[int], through: int, vouched: _Vouched) -> Iterator[str]:
    vouched.outcomes, vouched.times, vouched.backing = {}, {}, defaultdict(_Backing)
    for event in (
        events().filter(claim_id__in=claim_ids, number__lte=through).order_by("number").iterator(CHUNK_SIZE)
    ):
        if edited := _edited_before(event, vouched):
            yield f"Claim {_about(event)} was edited before event {event.number} ({', '.join(edited)})."
        _remember_of_claim(event, vouched)


def _edited_before(event: Event, vouched: _Vouched) -> list[str]:
    """Where an action found its claim other than the previous one left it."""
    # Events of one action share their time. Those that version 0.1.0 wrote do not say what they found.
    if not event.claim or "found" not in event.data or vouched.times.get(event.claim.id) == event.at:
        return []
    found = event.data["outcome"] | event.data["found"]
    found.pop("marks", None)  # Only the events that set them have them.
    if event.action in (Action.LABELLED, Action.REDACTED):
        found.pop("labels", None)  # These set them anew.
    return _differing(event.claim, found, vouched)


def _differing(claim: Claim, found: dict[str, Any], vouched: _Vouched) -> list[str]:
    left = vouched.outcomes.get(claim.id, {})
    names = [name for name, value in left.items() if found.get(name, value) != value]
    if "kept_internal" in names and left["kept_internal"]:
        # Publishing any version clears it in the whole line, with an event on that version alone.
        since = Event.objects.filter(claim__line=claim.line, at__gte=vouched.times[claim.id])
        if since.filter(data__outcome__approved=True, data__outcome__for_customers=True).exists():
            names.remove("kept_internal")
    return names


def _remember_of_claim(event: Event, vouched: _Vouched) -> None:
    if not event.claim_id:
        return
    vouched.times[event.claim_id] = event.at
    known, backing = (
        vouched.outcomes.setdefault(event.claim_id, dict(AT_FIRST)),
        vouched.backing[event.claim_id],
    )
    # No action changes this one, so no later event may vouch for another value.
    fixed = {"observed_at": known["observed_at"]} if "observed_at" in known else {}
    known.update(event.data.get("outcome", {}) | fixed)
    if event.action in (Action.APPROVED, Action.CORRECTED):
        _remember_approval(event, backing)
    if event.action == Action.PUBLISHED:
        backing.voters.add(event.actor_id)
    if event.action == Action.UNPUBLISHED:
        backing.voters.clear()
    if event.action in STANCES:
        stance = _stance_in(event)
        backing.stances[stance] += 1
        if AT_FIRST.keys() <= event.data.get("outcome", {}).keys():
            backing.evidence.add((stance.actor_id, stance.at, event.data.get("digest", "")))
    if event.shown_action in CLOSED_AS:
        backing.closed_as = CLOSED_AS[event.shown_action]


def _remember(event: Event, vouched: _Vouched) -> None:
    if event.action == Action.OBSERVED and event.episode_id:
        vouched.episodes[event.episode_id] = event.data.get("digest")
    if event.action == Action.POLICY_CHANGED:
        vouched.policies[event.data.get("version")] = event.data.get("digest")
    if event.action == Action.REDACTED:
        vouched.redacted.add(_about(event))


def _remember_approval(event: Event, backing: _Backing) -> None:
    if event.data.get("replaces") != backing.replaces:
        backing.replaces, backing.approvers = event.data.get("replaces"), set()
    backing.merges = event.data.get("merges", backing.merges)
    backing.approvers.add(event.actor_id)
    # In version 0.1.0 every approval was also for publication.
    if event.data.get("for_customers", True):
        backing.voters.add(event.actor_id)


def _about(event: Event) -> str | None:
    return event.claim.digest if event.claim else event.episode.uid if event.episode else None


def _stance_in(event: Event) -> _Stance:
    actors: dict[str, int | None] = {Action.CONFLICT_OPENED: None, Action.REPEATED: event.subject_id}
    return _Stance(
        actor_id=actors.get(event.action, event.actor_id),
        at=datetime.fromisoformat(event.data["proposed_at"]) if event.action == Action.REPEATED else event.at,
        objects=event.action in OBJECTIONS,
        rival=event.data.get("other"),
        overruled=event.data.get("overruled", False),
        # Of the text as it is now, since a redaction blanks both copies.
        basis_digest=text_digest(event.basis),
    )


def _stored_backing(claim_ids: list[int]) -> tuple[dict[int, _Backing], dict[int, list[int]]]:
    """For each claim, its backing and the ids of its open endorsements."""
    ruled = Claim.objects.filter(id__in=claim_ids).values_list(
        "id", "replaces__digest", "merges__digest", "closed_as"
    )
    backing = {
        pk: _Backing(replaces=replaces, merges=merges, closed_as=how) for pk, replaces, merges, how in ruled
    }
    open_ids: dict[int, list[int]] = {pk: [] for pk in claim_ids}
    endorsements = Endorsement.objects.filter(claim_id__in=claim_ids).annotate(
        rival_digest=F("rival__digest")
    )
    for row in endorsements.iterator(CHUNK_SIZE):
        stance = _Stance(
            row.actor_id, row.at, row.is_objection, row.rival_digest, row.overruled, text_digest(row.basis)
        )
        backing[row.claim_id].stances[stance] += 1
        backing[row.claim_id].evidence.add(
            (row.actor_id, row.at, digest_if_any(row.method, row.refs, row.episodes))
        )
        if not row.closed_how:
            open_ids[row.claim_id].append(row.id)
    for pk, person_id in Approval.objects.filter(claim_id__in=claim_ids).values_list("claim_id", "person_id"):
        backing[pk].approvers.add(person_id)
    votes = PublicationVote.objects.filter(claim_id__in=claim_ids)
    for pk, person_id in votes.values_list("claim_id", "person_id"):
        backing[pk].voters.add(person_id)
    return backing, open_ids


def _backing_fault(stored: _Backing, vouched: _Backing) -> str | None:
    if stored.stances != vouched.stances or not vouched.evidence <= stored.evidence:
        return "has an endorsement that was edited, added or removed"
    if stored.approvers != vouched.approvers:
        return "has an approval that was added or removed"
    if not stored.voters <= vouched.voters:
        return "has a vote to publish it that nobody gave"
    return None if stored == vouched else "has a ruling that was edited, added or removed"


def _claim_fault(claim: Claim, open_ids: list[int], vouched: _Vouched) -> str | None:
    if claim.id not in vouched.outcomes:
        return "has no history"
    now = {**claim.outcome, **claim.dates, "open_endorsements": endorsements_digest(open_ids)}
    now |= {"marks": digest_if_any(claim.marks)}
    if differing := _differing(claim, dict.fromkeys(vouched.outcomes[claim.id]) | now, vouched):
        return f"does not stand as its history left it ({', '.join(differing)})"
    is_from_before = "for_customers" not in vouched.outcomes[claim.id]
    if is_from_before and claim.approved and claim.for_customers != claim.publishable:
        return "does not stand as its history left it (for_customers)"
    if claim.reach != reach(claim.facts, claim.audience, claim.sensitivity, claim.for_customers):
        return "is served more or less widely than people decided"
    if "labels" in now and "labels" not in vouched.outcomes[claim.id]:
        return "was edited"
    if claim.digest in vouched.redacted:
        has_text = any(getattr(claim, name) for name in LONG_TEXT)
        return "has text although it was redacted" if has_text else None
    content = claim.content
    proposed = content.model_copy(update=claim.as_proposed)
    intact = claim_id(proposed, claim.author.name) == claim.digest and headline(content) == claim.headline
    return None if intact else "was edited"
