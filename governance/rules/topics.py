"""Which protected topics a claim touches. The proposer's tags alone never decide."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated

import regex
from pydantic import Field
from rapidfuzz.distance import OSA

from governance.rules.content import Proposal
from governance.rules.fields import Input, Topic
from governance.rules.unicode_forms import normalised

MAX_TRIGGERS = 100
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
SEPARATORS = re.compile(r"[\s_*/-]+")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]")


def touched(proposal: Proposal, protected: Sequence[ProtectedTopic]) -> dict[str, str]:
    """Each protected topic that the claim touches, and how, in words."""
    text = _plain(" . ".join([*(getattr(proposal, name) for name in PROSE), *proposal.topics]))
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
        stem, pattern = _pattern(word)
        if stem and stem in text and pattern.search(text):
            return f"it mentions “{word}”"
    return None


def _plain(text: str) -> str:
    """Case, accents, emphasis and invisible characters cannot hide a word."""
    if not text.isascii():
        text = IGNORABLE.sub("", normalised("NFKD", text))
    return SEPARATORS.sub(" ", text.casefold())


@lru_cache(maxsize=4096)
def _pattern(word: str) -> tuple[str, re.Pattern[str]]:
    """Matches the whole word or its plural; the stem lets a substring test rule most texts out."""
    plain = _plain(word).strip()
    if UNSPACED.search(plain):
        return plain, re.compile(re.escape(plain))
    stem, endings = (plain[:-1], "y|ys|ies") if plain.endswith("y") else (plain, "|s|es")
    return stem, re.compile(rf"(?<!\w){re.escape(stem)}(?:{endings})(?!\w)")
