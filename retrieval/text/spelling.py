"""Corrects a request's misspelt words to words that the articles use."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retrieval.terms import word_terms
from retrieval.text.function_words import ENGLISH

MOST_SUSPECTS = 3
# A word this long may be two slips from the right one.
LONG_WORD = 9

_WORD = regex.compile(r"(?<![\w@/.'’-])[A-Za-z][a-z]{3,19}(?![\w@/'’]|\.\w)")
_ENDING = regex.compile(r"(?<=.{4})(?:s|ed|ing)$")
_LETTERS = regex.compile(r"[a-z]{4,}")


def suspects(text: str, frequencies: Mapping[str, int], familiarity: Callable[[str], float]) -> list[str]:
    """The words that no article holds and that the model does not know either."""
    found = dict.fromkeys(_WORD.findall(text.lower() if text.isupper() else text))
    unheld = (
        word for word in found if not any(map(frequencies.get, word_terms(word))) and not _is_small(word)
    )
    return [word.lower() for word in unheld if familiarity(word) < 1][:MOST_SUSPECTS]


def corrected(text: str, misspelt: Sequence[str], sources: Iterable[str]) -> str:
    """The text with each misspelt word replaced by the nearest word of the sources, if one is near enough."""
    if not misspelt:
        return text
    counts = Counter(_LETTERS.findall(" ".join(sources).lower()))
    held = [word for word, _ in counts.most_common()]
    for word in misspelt:
        # People seldom miss a word's first letter.
        like = [choice for choice in held if choice[0] == word[0] or choice[:2] == word[1::-1]]
        choices = like + [_ENDING.sub("", choice) for choice in like] + [f"{choice}s" for choice in like]
        slips = 2 if len(word) >= LONG_WORD else 1
        if best := process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=slips):
            text = regex.sub(rf"\b{word}\b", best[0], text, flags=regex.IGNORECASE)
    return text


def _is_small(word: str) -> bool:
    """A function word, or one that only lacks its apostrophe, as "dont" does."""
    return not ENGLISH.isdisjoint([word.lower(), word.lower()[:-1]])
