"""Chooses what to search for in a task that is too long for one search, such as a ticket or a stack trace."""

import math

import regex

from retrieval.index import postings
from retrieval.terms import overlap, terms
from retrieval.text.question import MAX_SEARCH_CHARACTERS

MOST_SENTENCES_SEARCHED = 6
# Of a longer task, the start and the end are read.
MOST_SENTENCES_READ = 400
LEAST_TERMS = 2

# A line that starts with a small letter goes on from the one before.
_BREAK = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n(?!\p{Ll})")
_ASKS_OR_FAILS = regex.compile(r"[?？]|error|exception|fail|fatal|panic", regex.IGNORECASE)


def telling_sentences(task: str, among: postings.Among) -> list[str]:
    """The sentences that have most in common with the space's claims, to search for one by one."""
    sentences = list(dict.fromkeys(part.strip()[:MAX_SEARCH_CHARACTERS] for part in _BREAK.split(task)))
    del sentences[MOST_SENTENCES_READ // 2 : -MOST_SENTENCES_READ // 2]
    held = {sentence: set(terms(sentence)) for sentence in sentences}
    frequencies, _ = postings.frequencies(among, set[str]().union(*held.values()))

    def weight(sentence: str) -> float:
        # Words that many claims hold are the space's subject. Its rare words include those of small talk.
        familiar = sum(math.log1p(frequencies[term]) for term in held[sentence]) / (len(held[sentence]) + 1)
        return 2 * familiar if _ASKS_OR_FAILS.search(sentence) else familiar

    chosen: list[str] = []
    for sentence in sorted((s for s in sentences if len(held[s]) >= LEAST_TERMS), key=weight, reverse=True):
        # A stack trace has many lines that are nearly the same.
        if all(overlap(held[sentence], held[other]) < 0.5 for other in chosen):
            chosen.append(sentence)
        if len(chosen) == MOST_SENTENCES_SEARCHED:
            break
    return chosen
