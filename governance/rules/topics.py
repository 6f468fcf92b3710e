"""Which protected topics a claim touches. The proposer's tags alone never decide."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

import regex
from pydantic import Field
from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from governance.rules.content import Proposal
from governance.rules.fields import Input, Topic
from governance.rules.unicode_forms import normalised

MAX_TRIGGERS = 100
MAX_ENDING = 20
PROSE = ("title", "statement", "subject", "future_use", "limitations")


class ProtectedTopic(Input):
    name: Topic
    triggers: Annotated[list[Topic], Field(max_length=MAX_TRIGGERS)] = []


def _topic(name: str, triggers: str) -> ProtectedTopic:
    return ProtectedTopic(name=name, triggers=triggers.split(", "))


DEFAULT_TOPICS = (
    _topic(
        "security",
        "password, credential, secret, api key, access key, access token, private key, ssh key, encryption, "
        "authentication, two factor, 2fa, mfa, firewall, vulnerability, cve",
    ),
    _topic("privacy", "personal data, personal information, pii, gdpr, ccpa, hipaa, data retention"),
    _topic("legal", "contract, lawsuit, liability, indemnity, nda, subpoena, copyright, terms of service"),
)

IGNORABLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Diacritic}&&[\p{Mn}\p{Cf}]]", regex.V1)
WORD = re.compile(r"(\w+)")
COMMAS = re.compile("[,;\uff0c\u3001]")
SEPARATORS = re.compile(r"[\s_*/-]+")
CAMEL_CASE = re.compile(r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z]{2}))")
# What the stemmer leaves on a noun made from a verb, as in "delivery" and "payment", but not "comment".
NOUN_ENDING = re.compile(r"(?<=\w{3}ver)i$|(?<=\w\w[^m])ment$")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]")


def one_by_one(topics: Iterable[ProtectedTopic]) -> list[ProtectedTopic]:
    """A name such as "billing, payments" is a list, and taken whole it would protect neither."""
    return [
        topic.model_copy(update={"name": name.strip()})
        for topic in topics
        for name in COMMAS.split(topic.name)
        if name.strip()
    ]


def touched(proposal: Proposal, protected: Sequence[ProtectedTopic]) -> dict[str, str]:
    """Each protected topic that the claim touches, and how, in words."""
    written = " . ".join([*(getattr(proposal, name) for name in PROSE), *proposal.topics])
    # "issueRefund" counts by its parts, and "PayPal" still as a whole.
    parted, joins = CAMEL_CASE.subn(" ", written)
    text = _plain(f"{written} . {parted}" if joins else written)
    found = {}
    for topic in protected:
        if how := _by_tag(topic.name, proposal.topics) or _by_word((topic.name, *topic.triggers), text):
            found[topic.name] = how
    return found


def _by_tag(name: str, tags: Iterable[str]) -> str | None:
    slips = 0 if len(name) < 4 else 1 if len(name) < 8 else 2
    for tag in tags:
        ancestor = "/".join(tag.split("/")[: name.count("/") + 1])
        if OSA.distance(ancestor, name, score_cutoff=slips) <= slips:
            return f"it is tagged “{tag}”"
    return None


def _by_word(words: Iterable[str], text: str) -> str | None:
    for word in words:
        if _mentions(text, word):
            return f"it mentions “{word}”"
    return None


def _plain(text: str) -> str:
    """Case, accents, emphasis and invisible characters cannot hide a word."""
    if not text.isascii():
        text = IGNORABLE.sub("", normalised("NFKD", text))
    return SEPARATORS.sub(" ", text.casefold())


def _mentions(text: str, phrase: str) -> bool:
    """The phrase in any form of its words. A substring test rules most texts out before any is stemmed."""
    wanted = _phrase(phrase)
    if not wanted.start or wanted.start not in text:
        return False
    return any(all(map(_is_form_of, found.groups(), wanted.words)) for found in wanted.pattern.finditer(text))


def _is_form_of(word: str, other: str) -> bool:
    # The stemmer is for English, and leaves the plural on some words, such as "GDPRs".
    return word in (f"{other}s", f"{other}es") or _stem(word) == _stem(other)


class _Phrase(NamedTuple):
    start: str
    # Has a group for each word, which matches whatever begins like it.
    pattern: re.Pattern[str]
    words: list[str]


@lru_cache(maxsize=4096)
def _phrase(text: str) -> _Phrase:
    plain = _plain(text).strip()
    words = WORD.findall(plain)
    if UNSPACED.search(plain) or not words:
        return _Phrase(plain, re.compile(re.escape(plain)), [])
    starts = {word: _start(word) for word in words}
    pieces = (
        rf"({re.escape(starts[piece])}\w{{0,{MAX_ENDING}}})" if piece in starts else re.escape(piece)
        for piece in WORD.split(plain)
    )
    # A lookahead, so that a match which the stems refuse does not swallow the start of the next.
    pattern = re.compile(rf"(?<!\w)(?={''.join(pieces)}(?!\w))")
    return _Phrase(starts[words[0]], pattern, words)


def _start(word: str) -> str:
    """What all its forms begin with. A stem's last letter may differ: "policy" has the stem "polici"."""
    stem = _stem(word)
    start = stem[:-1] if len(stem) > 3 or (len(stem) == 3 and stem.endswith("e")) else stem
    return start if word.startswith(start) else word[:2]


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    # A stemmer cannot be shared between threads.
    stem = Stemmer("english", 0).stemWord
    verb, endings = NOUN_ENDING.subn("", stem(word))
    return str(stem(verb) if endings else verb)
