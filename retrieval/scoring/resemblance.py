"""Decides whether two sentences speak of the same point, and whether one merely rewords the other."""

import re
from collections.abc import Sequence
from operator import ne
from typing import NamedTuple

import numpy as np

from governance.rules.counterparts import CLOSE, LEAST_SCORE, Match
from governance.rules.differences import differences, in_the_same_order, without_quantities
from retrieval.index.embedding import Vectors
from retrieval.scoring.query import Query, coverage
from retrieval.terms import overlap, terms
from retrieval.text.sentences import sentences

LEAST_COSINE = 0.3
"""A passage that is farther than this from a sentence holds no match for it, so a search can stop there."""

RUNNER_UP_SCORE = LEAST_SCORE - 0.12
RARE_WORDS = 0.1
REWORDED_COSINE = 0.85
_LIMITING_WORDS = (
    "only except unless if until before after yet other outside than first second last rarely sometimes"
)
_LIMITING = re.compile(rf"\b(?:{_LIMITING_WORDS.replace(' ', '|')})\b")


class Pair(NamedTuple):
    """A sentence of ours, and the nearest one in a passage of another claim."""

    score: float
    meaning: float
    ours: str
    theirs: str
    passage: str


def in_context(alone: Vectors, passage: Vectors) -> Vectors:
    """Each sentence with its passage mixed in: alone, "It takes five days" is about nothing."""
    mixed = alone + passage
    unit: Vectors = mixed / np.linalg.norm(mixed, axis=-1, keepdims=True)
    return unit


def meanings(query: Query, cosines: Vectors, theirs: Sequence[str]) -> Vectors:
    """The cosines or, as far as the model cannot read our sentence, the words that stand in for them."""
    if query.trust == 1:
        return cosines
    ours = set(terms(query.text))
    shared = np.array([overlap(ours, set(terms(sentence))) for sentence in theirs], dtype=np.float32)
    return query.trust * cosines + (1 - query.trust) * shared


def rare_words(query: Query, passage_terms: Sequence[str]) -> float:
    """What a passage adds to the score of its sentences, for the words of ours that it holds."""
    return RARE_WORDS * coverage(query.shares, passage_terms)


def match(claim_id: int, pairs: Sequence[Pair], our_sentences: int) -> Match:
    """`pairs` has at most one for each of our sentences."""
    shown = max(pairs, key=_worth_showing) if len(pairs) > 1 else pairs[0]
    reworded = ""
    if len(pairs) == our_sentences and all(rewords(pair.ours, pair.theirs, pair.meaning) for pair in pairs):
        is_whole = {pair.theirs for pair in pairs} == {each.text for each in sentences(shown.passage)}
        reworded = shown.passage if is_whole else shown.theirs
    return Match(claim_id, shown.score, shown.ours, shown.theirs, reworded)


def _worth_showing(pair: Pair) -> tuple[bool, bool, float]:
    """In a copy of an article with one change, the change is what matters, though the rest match better."""
    is_changed = pair.score >= CLOSE and pair.ours != pair.theirs
    return is_changed and bool(differences(pair.ours, pair.theirs)), is_changed, pair.score


def rewords(ours: str, theirs: str, meaning: float) -> bool:
    """Strict, since approving one of the two then closes the other."""
    if meaning < REWORDED_COSINE or differences(ours, theirs) or not in_the_same_order(ours, theirs):
        return False
    if set(_LIMITING.findall(ours.casefold())) != set(_LIMITING.findall(theirs.casefold())):
        return False
    # To the model, "north" for "south" is next to no change, and so is a swap of who pays whom.
    first, second = terms(without_quantities(ours)), terms(without_quantities(theirs))
    return len(first) != len(second) or not 0 < sum(map(ne, first, second)) <= 2
