"""Whether policy lets a proposal in by itself. Any one reason sends it to people."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from governance.errors import Invalid
from governance.rules.content import BEYOND_SPACE, PRIVATE, Proposal
from governance.rules.policy import Policy
from governance.rules.screening import find_marks
from governance.rules.topics import touched


class Cause(StrEnum):
    REVIEW_MODE = "review_mode"
    PROTECTED_TOPIC = "protected_topic"
    SENSITIVE = "sensitive"
    SCREENING = "screening"
    WIDE_AUDIENCE = "wide_audience"
    UNVERIFIED = "unverified"
    BORROWED_EPISODES = "borrowed_episodes"
    CONFLICT = "conflict"
    LOOKALIKE = "lookalike"
    REVISION = "revision"
    IMPORTED = "imported"
    HELD_IMPORT = "held_import"
    UNCHECKED = "unchecked"
    CORRECTION = "correction"


class QueueReason(NamedTuple):
    cause: Cause
    detail: str


@dataclass(frozen=True)
class Circumstances:
    """What is known about a proposal beyond its own fields."""

    protected: Mapping[str, str]
    marks: Sequence[Mapping[str, Any]] = ()
    borrows_episodes: bool = False
    # None when the search for counterparts could not run.
    meets_judged: bool | None = False
    # What it revises, in a word, unless that is a provisional claim which nothing holds.
    revises: str | None = None
    imported: bool = False


def protection_reasons(protected: Mapping[str, str]) -> list[QueueReason]:
    return [
        QueueReason(Cause.PROTECTED_TOPIC, f"It touches the protected topic {name}: {how}.")
        for name, how in protected.items()
    ]


def reasons_to_queue(proposal: Proposal, known: Circumstances, policy: Policy) -> list[QueueReason]:
    reasons = protection_reasons(known.protected)

    def queue_if(condition: object, cause: Cause, detail: str) -> None:
        if condition:
            reasons.append(QueueReason(cause, detail))

    marked = ", ".join(dict.fromkeys(f"{mark['kind']} in {mark['field']}" for mark in known.marks))
    guessed = proposal.epistemic_status in ("inferred", "estimated")
    queue_if(proposal.sensitivity == "sensitive", Cause.SENSITIVE, "It is marked sensitive.")
    queue_if(marked, Cause.SCREENING, f"Screening found {marked}.")
    queue_if(proposal.audience in BEYOND_SPACE, Cause.WIDE_AUDIENCE, "Its audience is wider than its scope.")
    queue_if(guessed and not policy.low_stakes, Cause.UNVERIFIED, f"It is only {proposal.epistemic_status}.")
    queue_if(
        known.borrows_episodes and not policy.low_stakes,
        Cause.BORROWED_EPISODES,
        "It rests on episodes that someone else observed.",
    )
    queue_if(proposal.conflicts_with, Cause.CONFLICT, "It names a conflict with another claim.")
    queue_if(
        known.meets_judged, Cause.LOOKALIKE, "It speaks of the same point as a claim that people have judged."
    )
    queue_if(known.meets_judged is None, Cause.UNCHECKED, "The search for its counterparts could not run.")
    queue_if(known.revises, Cause.REVISION, f"It revises a claim that is {known.revises}.")
    queue_if(known.imported, Cause.IMPORTED, "It was imported.")
    queue_if(
        policy.mode == "review" and proposal.audience not in PRIVATE,
        Cause.REVIEW_MODE,
        "Its scope is in review mode, where people approve every claim.",
    )
    return reasons


def foresee(proposal: Proposal, policy: Policy) -> list[QueueReason]:
    """The reasons that follow from a proposal alone, before it is compared with what is stored."""
    known = Circumstances(touched(proposal, policy.protected_topics), marks_in(proposal))
    return reasons_to_queue(proposal, known, policy)


def marks_in(proposal: Proposal) -> list[dict[str, Any]]:
    """Screening's weaker signs, each with its field, kind, start and end."""
    names = ("scope", "reviewer", "shared_with", "episodes", "related", "conflicts_with", "depends_on")
    return [
        {"field": field, **asdict(mark)}
        for field, text in proposal.texts().items()
        if not field.startswith((*names, "supersedes"))
        for mark in find_marks(text)
    ]


def check_required_fields(proposal: Proposal, policy: Policy) -> None:
    if proposal.audience in PRIVATE:
        return
    stated: dict[str, tuple[object, str]] = {
        "future_use": (proposal.future_use.strip(), "Say when someone would need this"),
        "provenance": (
            proposal.refs or proposal.episodes or proposal.provenance.strip(),
            "Give refs, episodes or provenance text",
        ),
        "epistemic_status": (proposal.epistemic_status, "Say observed, reported, inferred or estimated"),
        "limitations": (proposal.limitations.strip(), "Say where this does not hold"),
        "subject": (proposal.subject.strip(), "Name the thing it is about"),
        "sensitivity": ("sensitivity" in proposal.model_fields_set, "Say normal or sensitive"),
        "freshness": (proposal.freshness.mode != "unknown", "Say how it ages: time, event or not_applicable"),
        "related": ("related" in proposal.model_fields_set, "Name related claims, or send an empty list"),
        "reviewer": (proposal.reviewer, "Name the person who should review it"),
    }
    missing: dict[str, list[str]] = {f: [stated[f][1]] for f in policy.required_fields if not stated[f][0]}
    if missing:
        raise Invalid(f"The policy of {proposal.scope} also requires {', '.join(missing)}", missing)
