"""Each check yields the faults that it finds."""

from collections import Counter
from collections.abc import Iterator, Mapping

from benchmarks.drill.ledger import COPIED, MARK, REVIEW_SPACE, Ledger, Proposed, Served, Stored

DECISIONS = ("approved", "rejected")
ENDINGS = ("rejected", "revoked")


def lost_or_doubled(ledger: Ledger, stored: Stored) -> Iterator[str]:
    proposals = Counter(event.claim for event in stored.events if event.action == "proposed")
    for pk, claim in ledger.claims.items():
        if stored.statements.get(pk) != claim.statement:
            yield f"claim {pk} is missing or changed"
    yield from (
        f"claim {pk} has {proposals[pk]} proposal events" for pk in stored.statements if proposals[pk] != 1
    )
    for statement, count in Counter(stored.statements.values()).items():
        if count > 1 and statement != COPIED:
            yield f"{statement[-21:]} is stored {count} times"
    events = Counter(event[:3] for event in stored.events)
    for write in ledger.writes:
        if events[write[:3]] != 1:
            yield f"claim {write.claim} has {events[write[:3]]} events for one acknowledged {write.action}"
    unfinished = {batch for _, _, batch in ledger.batches} - set(stored.finished_batches)
    yield from (f"batch {batch} was never answered" for batch in unfinished)


def decided_twice(ledger: Ledger, stored: Stored) -> Iterator[str]:
    for source, records in (("stored", stored.events), ("acknowledged", ledger.writes)):
        for actions in (DECISIONS, ENDINGS):
            counts = Counter(record.claim for record in records if record.action in actions)
            yield from (
                f"claim {pk} has {n} {source} verdicts among {actions}" for pk, n in counts.items() if n > 1
            )


def wrongly_served(ledger: Ledger, stored: Stored) -> Iterator[str]:
    """Who may have a claim is worked out from what its client sent, not by the product's own rules."""
    approved_at = {event.claim: event.at for event in stored.events if event.action == "approved"}
    ended_at = {write.claim: write.acknowledged_at for write in ledger.writes if write.action in ENDINGS}
    for served in (each for each in ledger.served if stored.statements.get(each.claim) != COPIED):
        claim = ledger.sent.get(stored.statements.get(served.claim, ""))
        if why := _why_not(served, claim, approved_at, ended_at) if claim else "unknown":
            yield f"{served.agent} was served claim {served.claim}, which was {why}"


def _why_not(
    served: Served, claim: Proposed, approved_at: Mapping[str, float], ended_at: Mapping[str, float]
) -> str:
    if claim.space != served.space or claim.segment not in ("", served.segment):
        return "in another scope"
    if claim.private and claim.author != served.agent:
        return "private"
    if served.quoted and (claim.private or claim.sensitive):
        return "not for quoting"
    needs_people = served.quoted or claim.sensitive or (claim.space == REVIEW_SPACE and not claim.private)
    if needs_people and approved_at.get(served.claim, float("inf")) > served.answered_at:
        return "not approved"
    if ended_at.get(served.claim, float("inf")) < served.asked_at:
        return "rejected or revoked"
    return ""


def unfindable(ledger: Ledger) -> Iterator[str]:
    yield from (
        f"claim {pk} was live but not found" for pk, found in ledger.found_at_once.items() if not found
    )


def crashes(ledger: Ledger) -> Iterator[str]:
    for status, count in Counter(ledger.statuses).items():
        if status >= 500 and status != 503:
            yield f"{count} replies had status {status}"


def leaks(logs: Mapping[str, str]) -> Iterator[str]:
    for name, text in logs.items():
        yield from (f"the log of {name} holds {secret}" for secret in (MARK, "kbp_") if secret in text)


def idleness(ledger: Ledger) -> Iterator[str]:
    """A drill in which nothing got through would pass every other check."""
    actions = {write.action for write in ledger.writes}
    seen = {
        "approval": "approved" in actions,
        "endorsement": "corroborated" in actions,
        "private claim": any(claim.private for claim in list(ledger.claims.values())),
        "batch": ledger.batches,
        "search for a new claim": ledger.found_at_once,
        "article": any(served.quoted for served in ledger.served),
        "briefing": any(not served.quoted for served in ledger.served),
    }
    yield from (f"no {what} got through" for what, happened in seen.items() if not happened)
