"""Decides whether two sentences speak of the same point, and whether one merely rewords the other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from governance.rules.counterparts import CLOSE, LEAST_SCORE, MOST_SHOWN, Match
from governance.rules.differences import amounts, differences, in_the_same_order, without_quantities
from retrieval.scoring.query import Query, coverage
from retrieval.terms import overlap, terms, words
from retrieval.text.sentences import sentences

Floats = NDArray[np.float32]

LEAST_COSINE = 0.3
"""A passage that is farther than this from a sentence holds no match for it, so a search can stop there."""

RUNNER_UP_SCORE = LEAST_SCORE - 0.12
RARE_WORDS = 0.1
REWORDED_COSINE = 0.85
# Within a passage, the model often prefers a sentence on the same topic to the one that gives the figure.
SAME_UNIT, SAME_AMOUNT = 0.12, 0.05
# Words that a rewording may leave out, and those that it may exchange.
_ARTICLES = ("a", "an", "the")
_FILLER_WORDS = "all any both s of for it that we you our your their is be get has have"
_FILLERS = frozenset(_FILLER_WORDS.split())
_ALIKE = {"are": "is"} | dict.fromkeys(["in", "at", "each", "every", "per"], "on")


class Pair(NamedTuple):
    """A sentence of ours and a passage of another claim, with how near each of its sentences is."""

    score: float
    ours: str
    passage: str
    meanings: Floats


class _Facing(NamedTuple):
    score: float
    ours: str
    theirs: str
    meaning: float


def in_context(alone: Floats, passage: Floats) -> Floats:
    """Each sentence with its passage mixed in: alone, "It takes five days" is about nothing."""
    mixed = alone + passage
    unit: Floats = mixed / np.linalg.norm(mixed, axis=-1, keepdims=True)
    return unit


def meanings(query: Query, cosines: Floats, passage: str) -> Floats:
    """The cosines or, as far as the model cannot read our sentence, the words that stand in for them."""
    if query.trust == 1:
        return cosines
    ours = set(terms(query.text))
    shared = np.array([overlap(ours, set(terms(each.text))) for each in sentences(passage)], dtype=np.float32)
    return query.trust * cosines + (1 - query.trust) * shared


def rare_words(query: Query, passage_terms: Sequence[str]) -> float:
    """What a passage adds to the score of its sentences, for the words of ours that it holds."""
    return RARE_WORDS * coverage(query.shares, passage_terms)


def matches(pairs: Mapping[int, Sequence[Pair]], our_sentences: int) -> list[Match]:
    """`pairs` is by claim, with at most one for each of our sentences. A clear lead leaves no runners-up."""
    scores = {claim_id: max(pair.score for pair in each) for claim_id, each in pairs.items()}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    is_unclear = bool(ranked) and LEAST_SCORE <= scores[ranked[0]] < CLOSE
    return [
        _match(claim_id, pairs[claim_id], our_sentences)
        for place, claim_id in enumerate(ranked)
        if scores[claim_id] >= LEAST_SCORE or (is_unclear and place < 2 * MOST_SHOWN)
    ]


def _match(claim_id: int, pairs: Sequence[Pair], our_sentences: int) -> Match:
    facing = [_facing(pair) for pair in pairs]
    shown = max(facing, key=_worth_showing) if len(facing) > 1 else facing[0]
    reworded = ""
    if len(facing) == our_sentences and all(rewords(each.ours, each.theirs, each.meaning) for each in facing):
        is_whole = {each.theirs for each in facing} == {each.text for each in sentences(pairs[0].passage)}
        reworded = pairs[0].passage if is_whole else shown.theirs
    return Match(claim_id, shown.score, shown.ours, shown.theirs, reworded)


def _facing(pair: Pair) -> _Facing:
    theirs = [sentence.text for sentence in sentences(pair.passage)]
    our_amounts = amounts(pair.ours) if len(theirs) > 1 else set()
    our_units = {unit for _, unit in our_amounts}

    def likelihood(place: int) -> float:
        found = amounts(theirs[place]) if our_amounts else set()
        bonus = SAME_UNIT * any(unit in our_units for _, unit in found) + SAME_AMOUNT * bool(
            found & our_amounts
        )
        return float(pair.meanings[place]) + bonus

    place = max(range(len(theirs)), key=likelihood) if len(theirs) > 1 else 0
    return _Facing(pair.score, pair.ours, theirs[place], float(pair.meanings[place]))


def _worth_showing(pair: _Facing) -> tuple[bool, bool, float]:
    """In a copy of an article with one change, the change is what matters, though the rest match better."""
    is_changed = pair.score >= CLOSE and pair.ours != pair.theirs
    return is_changed and bool(differences(pair.ours, pair.theirs)), is_changed, pair.score


def rewords(ours: str, theirs: str, meaning: float) -> bool:
    """Strict, since approving one of the two then closes the other."""
    if meaning < REWORDED_COSINE or differences(ours, theirs) or not in_the_same_order(ours, theirs):
        return False
    # To the model, "fictional" for "real" is next to no change, and so is a swap of who pays whom.
    first, second = _wording(ours), _wording(theirs)
    return set(first) - _FILLERS == set(second) - _FILLERS and not _swaps_roles(first, second)


def _swaps_roles(first: list[str], second: list[str]) -> bool:
    """Whether two words have changed sides around a third. Moving a phrase does not do that."""
    places = [second.index(word) for word in dict.fromkeys(first) if word in second and word != "on"]
    return any(max(places[:at]) > places[at] > min(places[at + 1 :]) for at in range(1, len(places) - 1))


def _wording(sentence: str) -> list[str]:
    """Unlike its terms, with most small words: "must" is not "may", and "to" is not "from"."""
    found = (_ALIKE.get(word, word) for word in words(without_quantities(sentence).casefold()))
    stems: list[str] = Stemmer("english", 0).stemWords([word for word in found if word not in _ARTICLES])
    return stems
