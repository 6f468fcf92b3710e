"""The small words that hold a sentence together. They say little of its subject, and much of its language."""

from collections.abc import Iterable

import stopwordsiso

# The library's English list is not used: it holds such words as "bill", "order" and "shipping".
_ENGLISH = """
    a about after all also am an and any are aren as at be because been before being but by can could couldn
    d did didn do does doesn doing don for from had has hasn have haven having he her here him his how i if
    in into is isn it its just ll m may me might must my myself no nor not of on or our please re s shall she
    should shouldn so some such t than that the their them then there these they this those to too us ve very
    was wasn we were what when where whether which while who whom whose why will with would wouldn you your
"""
ENGLISH = frozenset(_ENGLISH.split())

_BY_LANGUAGE = [
    stopwordsiso.stopwords(language) - ENGLISH for language in sorted(stopwordsiso.langs() - {"en"})
]
FOREIGN = frozenset(word for language in _BY_LANGUAGE for word in language if not word.isdigit())


def in_another_language(words: Iterable[str]) -> bool:
    """Whether a text's function words are those of a language other than English."""
    folded = {word.casefold() for word in words}
    foreign = folded & FOREIGN
    # It takes two of one language: "pod" and "die" are function words in Polish and in German.
    enough = max(2, len(folded & ENGLISH) + 1)
    return len(foreign) >= enough and any(len(foreign & language) >= enough for language in _BY_LANGUAGE)
