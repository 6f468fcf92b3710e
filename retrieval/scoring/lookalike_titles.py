"""Settles which of several articles with alike titles a request means, or that it does not say."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from retrieval.scoring.contrast import Difference, Request, difference
from retrieval.scoring.query import Candidate, Query, coverage
from retrieval.terms import overlap

# An article this far behind in evidence is about something else, however alike its title.
OUT_OF_REACH = 5.0
CLOSE = 2.0
# Untitled texts with fewer terms in common than this are not worth comparing.
LEAST_SHARED = 0.2
# Where the titles do not settle it, the texts do if one alone holds this share of the request.
TELLING_SHARE = 0.2
# Or the model does, if it finds one nearer by this much.
TELLING_COSINE = 0.03
TELLING_COSINE_IF_SUBTLE = 0.1

_OPENING = regex.compile(r"[^\n]{0,150}?(?:[.!?](?=\s)|$)", regex.MULTILINE)


class Verdict(NamedTuple):
    winner: int
    losers: list[int]
    is_undecided: bool


def opening(candidate: Candidate) -> str:
    """The short first sentence of its nearest passage, which stands in for a title."""
    found = _OPENING.match(max(candidate.passages, key=lambda hit: hit.cosine).text)
    return found[0] if found else ""


def judge(query: Query, ranked: Sequence[tuple[Candidate, float]]) -> Verdict:
    """`ranked` has each candidate with its evidence, best first. The verdict names places in it."""
    near = [candidate for candidate, evidence in ranked if evidence > ranked[0][1] - OUT_OF_REACH]
    winner, losers, undecided = 0, list[int](), list[int]()
    request = None
    for place, other in enumerate(near[1:], start=1):
        if not (differs := _difference(near[winner], other)):
            continue
        request = request or Request(query.text)
        preference = request.prefers(differs)
        is_close = differs.is_one_word and ranked[0][1] - ranked[place][1] <= CLOSE
        if not request.says_more_than(differs):
            # The plainer title is for whoever does not mention what the other adds.
            preference = preference or differs.plainer
        elif not (differs.is_subtle or is_close or request.turns_down(differs.only[0] | differs.only[1])):
            continue  # The model and the words see such a difference, and have settled it.
        if preference < 0:
            winner, losers, undecided = place, [*losers, winner, *undecided], []
        elif preference > 0:
            losers.append(place)
        elif not _is_clear(query, request, differs, near[winner], other):
            undecided.append(place)
    return Verdict(winner, losers, bool(undecided))


def _difference(first: Candidate, second: Candidate) -> Difference | None:
    if first.title and second.title and first.title != second.title:
        return difference(first.title, second.title)
    if overlap(first.vocabulary, second.vocabulary) < LEAST_SHARED:
        return None
    # Two untitled texts that differ in a figure or a plain word are versions of one answer.
    differs = difference(opening(first), opening(second))
    if differs and differs.is_subtle and not any(mark.isdigit() for mark in differs.only[0]):
        return differs if all(differs.only) else None
    return None


def _is_clear(
    query: Query, request: Request, differs: Difference, leader: Candidate, other: Candidate
) -> bool:
    """Whether something other than the titles' words speaks for the leader."""
    if differs.plainer > 0:
        return True
    ours, theirs = leader.vocabulary, other.vocabulary
    if coverage(query.shares, ours - theirs) - coverage(query.shares, theirs - ours) >= TELLING_SHARE:
        return True
    lead = TELLING_COSINE_IF_SUBTLE if differs.is_subtle else TELLING_COSINE
    return request.says_more_than(differs) and leader.cosine - other.cosine >= lead
