"""Decides whether two claims are look-alikes: one statement reworded, or rival versions of it."""

from retrieval.terms import overlap, terms, words
from retrieval.text.function_words import in_another_language

LEAST_COSINE = 0.6
"""No pair below this cosine is a look-alike, so a search for them can stop there."""

MAX_COMPARED_CHARACTERS = 2000
SHARED_TERMS = 0.5
# Texts this close in meaning may share fewer words.
REWORDED_COSINE = 0.75
REWORDED_SHARED_TERMS = 0.2


def look_alike(first: str, second: str, cosine: float) -> bool:
    """Whether two texts, whose vectors have this cosine, should be shown side by side."""
    if cosine < LEAST_COSINE:
        return False
    first, second = first[:MAX_COMPARED_CHARACTERS], second[:MAX_COMPARED_CHARACTERS]
    ours, theirs = set(terms(first)), set(terms(second))
    shared = overlap(ours, theirs)
    if ours == theirs or shared >= SHARED_TERMS:
        return True
    # An English model finds any two Russian texts close, so there the cosine proves nothing.
    return cosine >= REWORDED_COSINE and shared >= REWORDED_SHARED_TERMS and _is_english(first)


def _is_english(text: str) -> bool:
    found = words(text)
    return sum(map(str.isascii, found)) >= 0.9 * len(found) and not in_another_language(found)
