"""Chooses what to search for in a task that is too long for one search, such as a ticket or a stack trace."""

import math

import regex

from retrieval.index import postings
from retrieval.terms import overlap, terms
from retrieval.text.question import MAX_SEARCH_CHARACTERS

MOST_SENTENCES_SEARCHED = 4
# Of a longer task, the start and the end are read.
MOST_SENTENCES_READ = 400
LEAST_TERMS = 2

# A line that starts with a small letter goes on from the one before.
_BREAK = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n(?!\p{Ll})")


def telling_sentences(task: str, among: postings.Among) -> list[str]:
    """The sentences that have most in common with the space's claims, to search for one by one."""
    sentences = list(dict.fromkeys(part.strip()[:MAX_SEARCH_CHARACTERS] for part in _BREAK.split(task)))
    del sentences[MOST_SENTENCES_READ // 2 : -MOST_SENTENCES_READ // 2]
    held = {sentence: set(terms(sentence)) for sentence in sentences}
    frequencies, claims = postings.frequencies(among, set[str]().union(*held.values()))

    def weight(sentence: str) -> float:
        known = [frequencies[term] for term in held[sentence] if frequencies[term]]
        rarity = sum(math.log((claims + 1) / holders) for holders in known)
        return rarity * (len(known) / len(held[sentence])) ** 2 / math.sqrt(len(held[sentence]))

    chosen: list[str] = []
    for sentence in sorted((s for s in sentences if len(held[s]) >= LEAST_TERMS), key=weight, reverse=True):
        # A stack trace has many lines that are nearly the same.
        if all(overlap(held[sentence], held[other]) < 0.5 for other in chosen):
            chosen.append(sentence)
        if len(chosen) == MOST_SENTENCES_SEARCHED:
            break
    return chosen
