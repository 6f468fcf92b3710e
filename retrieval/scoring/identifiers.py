"""Notices that a request is about another model, version or error code than an article is.

To the embedding model the X500 is the X200, and an article on one is no answer about the other.
"""

from functools import lru_cache
from typing import NamedTuple

import regex

from retrieval.text.function_words import ENGLISH

_IDENTIFIER = regex.compile(
    r"""(?<![\w$£€.,/:@-])
    (?: (?P<letters>[a-z]{1,12})[-_]?(?P<number>\d++(?:\.\d++)*+[a-z]{0,3}+)
      | (?P<number>\d++(?:\.\d++)*+)(?![,:/]\d|\ ?%) )(?!\w)""",
    regex.VERBOSE,
)
_WORD_BEFORE = regex.compile(r"([a-z]+):? #?\Z", regex.REVERSE)
_WORD_AFTER = regex.compile(r" ([a-z]+)")
_QUANTITY = regex.compile(
    r" (?:second|minute|hour|day|week|month|year|time|percent|[kmgt]b\b|euro|dollar|pound)"
)


class Identifier(NamedTuple):
    letters: str
    number: str
    series: frozenset[str]
    """What marks others as of its kind: its letters, the word before it, or the word after it."""

    def fits(self, other: "Identifier") -> bool:
        """Version 3.2.1 fits an article on version 3.2, and "error 4012" one on E4012."""
        ours, theirs = f"{self.number}.", f"{other.number}."
        same_letters = self.letters == other.letters or not (self.letters and other.letters)
        return same_letters and (ours.startswith(theirs) or theirs.startswith(ours))


@lru_cache(maxsize=2048)
def in_title(text: str) -> tuple[Identifier, ...]:
    return identifiers(text)


def identifiers(text: str) -> tuple[Identifier, ...]:
    text, found = text.casefold(), []
    for match in _IDENTIFIER.finditer(text):
        letters = "" if match["letters"] in (None, "v") else match["letters"]
        if not letters and _QUANTITY.match(text, match.end()):
            continue
        before = _WORD_BEFORE.match(text, max(0, match.start() - 20), match.start())
        after = _WORD_AFTER.match(text, match.end()) if letters else None
        series = {letters, before[1] if before and before[1] not in ENGLISH else ""}
        series |= {f"… {after[1]}"} if after and after[1] not in ENGLISH else set()
        series |= (
            {"version"} if match["letters"] == "v" or (not letters and "." in match["number"]) else set()
        )
        found.append(Identifier(letters, match["number"], frozenset(series - {""})))
    return tuple(found)


def is_about_another(wanted: tuple[Identifier, ...], title: str, text: str) -> bool:
    """Whether an article names others of a series that the request names, and none of the request's own."""
    in_text = identifiers(text)
    # Running text is full of numbers, so there only a code counts, and only by its letters.
    codes = [code._replace(series=frozenset([code.letters])) for code in in_text if _is_code(code)]
    held = (*in_title(title), *in_text)
    for theirs in (*in_title(title), *codes):
        ours = [one for one in wanted if one.series & theirs.series]
        if ours and not any(one.fits(other) for one in ours for other in held):
            return True
    return False


def _is_code(identifier: Identifier) -> bool:
    return bool(identifier.letters) and len(identifier.number) >= 3
