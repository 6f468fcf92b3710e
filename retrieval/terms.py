"""The exact words of a text, in any language, reduced so that forms of one word match."""

import unicodedata
from functools import lru_cache
from hashlib import blake2b

import regex
from Stemmer import Stemmer

from governance.rules.unicode_forms import normalised
from retrieval.text.function_words import ENGLISH, FOREIGN, in_another_language

MAX_TERM_CHARACTERS = 48
STEM_CHARACTERS = 6
MAX_SEARCH_TERMS = 64
TITLE_CHARACTERS = 150

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(rf"[{_UNSPACED}]+")
"""A run in a script where spaces do not separate words, or not from their endings."""

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = regex.compile(rf"[A-Za-z](?:\+\+|#)(?!\w)|{_LETTER}+(?:[-_.]{_LETTER}+)*|[{_UNSPACED}]+", regex.V1)
_PART = regex.compile(r"\p{Lu}+(?=\p{Lu}\p{Ll}{2})|\p{Lu}*[^\p{Lu}\p{N}_.-]+|\p{Lu}+|\p{N}+")
_TITLE_PIECE = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_JOINERS = str.maketrans("", "", "-_.")
_HAN = regex.compile(r"\p{Han}")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_STEMMERS = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}

_FUNCTION_WORD_WEIGHT = 0.15
# Letters with three digits in a row: whoever quotes such a code is asking about it.
_CODE = regex.compile(r"(?=.*\p{L}).*\d{3}")
_CODE_WEIGHT = 4.0


def terms(text: str) -> list[str]:
    """A text's terms in order, repeats included. None holds a space or is over MAX_TERM_CHARACTERS long."""
    return [term for word in words(text) for term in word_terms(word)]


def search_terms(text: str) -> dict[str, float]:
    """A query's distinct terms, at most MAX_SEARCH_TERMS, each with how much it says. A word says 1."""
    found = words(text)
    is_foreign = in_another_language(found)
    weights: dict[str, float] = {}
    for word in found:
        if UNSPACED.match(word):
            weights |= _unspaced_weights(word)
        else:
            slight = word.casefold() in FOREIGN and (is_foreign or not word.isascii())
            weights |= dict.fromkeys(word_terms(word), _FUNCTION_WORD_WEIGHT if slight else 1.0)
    weights |= dict.fromkeys(filter(_CODE.match, weights), _CODE_WEIGHT)
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:MAX_SEARCH_TERMS])


def spellings(text: str) -> list[set[str]]:
    """For each word that a person searches for, the terms of which a text must hold one.

    A text has JavaScript as "javascript", whole, and the same word in small letters as its stem.
    """
    wanted = []
    for word in words(text):
        if UNSPACED.match(word):
            wanted += [{term} for term in word_terms(word)]
        elif plain := word_terms(joined := word.translate(_JOINERS).casefold()):
            wanted.append({plain[-1], _stem(joined, whole=True)})
    return wanted


def _unspaced_weights(run: str) -> dict[str, float]:
    """Plays down the pairs that touch a function word: most of them straddle two words."""
    found = word_terms(run)
    slight = set("".join(FOREIGN.intersection(found)))
    weights = {term: 0.5 * _FUNCTION_WORD_WEIGHT ** len(slight.intersection(term)) for term in found}
    # Japanese writes its endings and particles in hiragana.
    return {
        term: weight * _FUNCTION_WORD_WEIGHT if _HIRAGANA.search(term) else weight
        for term, weight in weights.items()
    }


def overlap(first: set[str], second: set[str]) -> float:
    """The share of two texts' terms, from 0 to 1, that they have in common."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def words(text: str) -> list[str]:
    """A text's words as written. A code such as ERR_4012 is one word, and so is a run of Chinese."""
    return _WORD.findall(normalised("NFKC", text))


def word_terms(word: str) -> tuple[str, ...]:
    """One word's terms: its stem, a compound's parts and its whole, or an unspaced run's character pairs."""
    return _remembered(word) if len(word) <= MAX_TERM_CHARACTERS else _reduce(word)


def _reduce(word: str) -> tuple[str, ...]:
    if UNSPACED.match(word):
        pairs = [word[start : start + 2] for start in range(len(word) - 1)]
        return (*_HAN.findall(word), *pairs) or (word,)
    parts = [part.casefold() for part in _PART.findall(word)]
    stems = [_stem(part) for part in parts if part not in ENGLISH]
    if len(parts) > 1:
        # Without its joiners, so that ERR_4012, err-4012 and Err4012 are one code.
        stems.append(_stem(word.translate(_JOINERS).casefold(), whole=True))
    return tuple(filter(None, stems))


_remembered = lru_cache(maxsize=1 << 15)(_reduce)


def _stem(word: str, *, whole: bool = False) -> str:
    word = word[:MAX_TERM_CHARACTERS]
    if whole or word.isdigit():
        return word
    script = unicodedata.name(word[0], "").partition(" ")[0]
    # A stemmer must not be shared between threads, and making one is cheap.
    stem: str = Stemmer(_STEMMERS.get(script, "english"), 0).stemWord(word)
    # A script does not tell the language. Cutting the stem short removes the endings of most others.
    return _ACCENTS.sub("", unicodedata.normalize("NFD", stem))[:STEM_CHARACTERS]


def title_term(title: str) -> str:
    """One term for a whole title, whatever its case and punctuation. No word has such a term."""
    return "=" + blake2b(folded(title[:TITLE_CHARACTERS]).encode(errors="replace"), digest_size=8).hexdigest()


def folded(text: str) -> str:
    """A text without its case and punctuation, unless it has nothing else."""
    return " ".join(_TITLE_PIECE.findall(normalised("NFKC", text).casefold())) or text
