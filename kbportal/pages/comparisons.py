"""A claim's counterparts as its card shows them: two sentences, their differences marked, and the rulings that fit."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.safestring import SafeString

from governance.models import Claim
from governance.queries.counterparts import Counterpart
from governance.queries.details import ClaimDetails
from governance.queries.situations import situations
from governance.rules import rulings
from governance.rules.permissions import Operation, Situation
from governance.rules.quorum import Quorum
from kbportal.pages.visible import visible

CONTEXT = 500


class Comparison(NamedTuple):
    other: Claim
    ours: SafeString
    theirs: SafeString
    # Their sentence among its neighbours, if it has any.
    in_context: SafeString | None
    differs: bool
    rulings: list[str]
    # Whether this reviewer's approval is enough to replace it.
    replaces_at_once: bool
    # Our sentence, and the other's text with it in place of theirs.
    sentence: str
    updated: str


def comparisons(details: ClaimDetails) -> list[Comparison]:
    claim = details.claim
    may_rule = details.is_reviewer and not claim.approved and (claim.pending or claim.live)
    live = [other for _, other in details.counterparts if other.live and may_rule]
    facing = situations(details.caller, live, details.spaces) if live else {}
    found = []
    for counterpart, other in details.counterparts:
        match, differing = counterpart.match, counterpart.differences
        fitting = list(_fitting(details, counterpart, other, facing[other.id])) if other.id in facing else []
        found.append(
            Comparison(
                other,
                visible(match.ours, [(each.ours.start, each.ours.end) for each in differing if each.ours]),
                visible(
                    match.theirs, [(each.theirs.start, each.theirs.end) for each in differing if each.theirs]
                ),
                _in_context(other.statement, match.theirs),
                bool(differing),
                fitting,
                "replace" in fitting and _is_enough(details.situation.quorum, facing[other.id].quorum),
                match.ours,
                other.statement.replace(match.theirs, match.ours, 1) if "update" in fitting else "",
            )
        )
    return found


def _in_context(text: str, sentence: str) -> SafeString | None:
    if (place := text.find(sentence)) < 0 or text.strip() == sentence:
        return None
    start, end = max(0, place - CONTEXT), place + len(sentence) + CONTEXT
    before = f"{'…' if start else ''}{text[start:place]}"
    excerpt = f"{before}{text[place:end]}{'…' if end < len(text) else ''}"
    return visible(excerpt, [(len(before), len(before) + len(sentence))])


def _is_enough(own: Quorum, other: Quorum) -> bool:
    return Quorum(own.eligible, frozenset(), max(own.required, other.required)).needed == 1


def _fitting(
    details: ClaimDetails, counterpart: Counterpart, other: Claim, facing: Situation
) -> Iterator[str]:
    claim, match, allowed = details.claim, counterpart.match, details.situation.allowed
    sides = (claim.content, claim.author.name, other.content, other.author.name)
    # A colleague has chosen the claim to replace, and the action bar offers that.
    may_approve = Operation.REPLACE in allowed and not details.situation.is_replacing
    if may_approve and not match.reworded:
        if other.statement.strip() == match.theirs:
            yield from [] if rulings.why_not_replace(*sides) else ["replace"]
        elif claim.pending and match.ours != match.theirs and Operation.CORRECT in facing.allowed:
            yield from [] if details.waiting_merge or rulings.why_not_merge(*sides) else ["update"]
    # What only one side mentions may be mere detail, but five days are never the same as ten.
    clashes = any(each.ours and each.theirs for each in counterpart.differences)
    if claim.pending and not clashes and not rulings.why_not_same_as(*sides):
        yield "same_as"
    if claim.pending and not match.reworded and not rulings.why_not_conflict(claim.content, other.content):
        yield "conflicts"
