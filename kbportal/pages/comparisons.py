"""A claim's counterparts as its card shows them: two sentences, their differences marked, and the rulings that fit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.utils.safestring import SafeString

from governance.models import Claim
from governance.queries.counterparts import Counterpart
from governance.queries.details import ClaimDetails
from governance.queries.situations import situations
from governance.rules import rulings
from governance.rules.counterparts import Match
from governance.rules.permissions import Operation, Situation
from governance.rules.quorum import Quorum
from kbportal.pages.visible import visible
from retrieval.text.sentences import sentences

CONTEXT = 500
# How far from the matching sentence, in characters, a reviewer can pick another.
PICKING_RANGE = 3000


class Choice(NamedTuple):
    """A part of an article that our sentence may replace."""

    text: str
    start: int
    end: int


class Update(NamedTuple):
    sentence: str
    # With the line endings that a browser gives it, which the choices' places count in.
    article: str
    choices: list[Choice]
    suggested: Choice

    @property
    def updated(self) -> str:
        return self.article[: self.suggested.start] + self.sentence + self.article[self.suggested.end :]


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
    update: Update | None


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
                _update(other.statement, match) if "update" in fitting else None,
            )
        )
    return found


def _update(statement: str, match: Match) -> Update | None:
    """The matching sentence is only the likeliest, so those around it are offered too."""
    article, ours, theirs = (re.sub(r"\r\n?", "\n", text) for text in (statement, match.ours, match.theirs))
    if (place := article.find(theirs)) < 0:
        return None
    start, choices = max(0, place - PICKING_RANGE), []
    end = place + len(theirs) + PICKING_RANGE
    # Where the range cuts the article, it may cut a sentence.
    whole = slice(1 if start else 0, -1 if end < len(article) else None)
    for text, _ in sentences(article[start:end]):
        start = article.index(text, start) + len(text)
        choices.append(Choice(text, start - len(text), start))
    choices = choices[whole]
    suggested = next((c for c in choices if c.text == theirs), Choice(theirs, place, place + len(theirs)))
    apart = [each for each in choices if each.end <= suggested.start or each.start >= suggested.end]
    return Update(ours, article, sorted([*apart, suggested], key=lambda each: each.start), suggested)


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
