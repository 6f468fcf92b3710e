"""Decides whether two claims are look-alikes: the same statement reworded, or a rival version of it."""

from retrieval.terms import terms

LEAST_COSINE = 0.55
"""No pair below this cosine is a look-alike, so a search for them can stop there."""


def look_alike(first: str, second: str, cosine: float) -> bool:
    ours, theirs = set(terms(first)), set(terms(second))
    return cosine >= 0.7 and 2 * len(ours & theirs) >= 0.4 * (len(ours) + len(theirs))
