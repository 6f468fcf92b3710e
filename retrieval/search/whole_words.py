"""Telling apart, for people's searches, long words that the index knows by the same first letters."""

from django.db.models import Q
from Stemmer import Stemmer

from governance.db.filtering import IndexedFilter
from governance.queries.filters import MAX_CHARACTERS, MAX_WORDS
from retrieval.terms import STEM_CHARACTERS, words

# Past this, a word's last letters may be an ending in a language that the stemmer does not know.
TELLING_CHARACTERS = 8
ENDING_CHARACTERS = 2
SEARCHED = ("title", "statement", "topics")


def without_other_words(found: IndexedFilter, text: str) -> IndexedFilter:
    """Drops a claim that was found for "contract" only because it says "contradicts".

    The index has already matched each word, so a claim stays unless it plainly holds just the first letters.
    """
    condition = found.condition
    for word in words(text[:MAX_CHARACTERS].casefold())[:MAX_WORDS]:
        stem = Stemmer("english", 0).stemWord(word)
        # The stem of "delivery" is "deliveri".
        root = stem if word.startswith(stem) else stem[:-1]
        root = root[: max(TELLING_CHARACTERS, len(root) - ENDING_CHARACTERS)]
        if len(root) > STEM_CHARACTERS and root.isascii() and root.isalpha():
            start, rest = root[:STEM_CHARACTERS], root[STEM_CHARACTERS:]
            # Any letter of the rest may have an accent, or follow a hyphen.
            spelled = start + "".join(f"[-_.]?(?:{letter}|[^\\x01-\\x7f])" for letter in rest)
            condition &= ~_holds("icontains", start) | _holds("iregex", spelled)
    return found._replace(condition=condition)


def _holds(lookup: str, value: str) -> Q:
    return Q(*(Q(**{f"{field}__{lookup}": value}) for field in SEARCHED), _connector=Q.OR)
