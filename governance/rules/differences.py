"""The numbers, dates, names and negations that only one of two sentences has.

Digits and capitals are read in any language, and words in English. Finding none does not mean that they agree.
"""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import regex

from governance.rules import quantities

Kind = Literal["number", "date", "name", "negation"]

_MONTH = (
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    "|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?\b"
_NEGATION = (
    r"\b(?i:not|no|never|cannot|without|none|nobody|nothing|neither|unable|\w{2,6}n['’]t"
    r"|nicht|keine?|jamais|nunca|не|нет|нельзя)\b"
)
_QUANTITY = regex.compile(quantities.PATTERN, regex.VERBOSE)
_TOKEN = regex.compile(
    rf"""
      (?P<skip>\]\([^()\s]*\))
    | \b(?P<date>
          (?:{_DAY}\s(?:of\s)?(?P<month>{_MONTH})|(?P<month>{_MONTH})\s{_DAY}|(?!^May)(?P<month>{_MONTH}))
          (?:,?\s(?P<year>[0-9]{{4}}))?
        | (?P<weekday>(?i:(?:mon|tues|wednes|thurs|fri|satur|sun|week)day|weekend))s?
        | (?P<hour>[0-2]?[0-9])(?::(?P<minute>[0-5][0-9]))?\s?(?P<half>(?i:[ap]m))
        | (?P<hour>[0-2]?[0-9]):(?P<minute>[0-5][0-9])
        | [0-9]{{1,4}}(?:-[0-9][0-9]?-|/[0-9][0-9]?/)[0-9]{{1,4}} | (?i:noon|midnight)
      )\b
    | (?P<code>\b[0-9]+(?:\.[0-9]+){{2,}} | https?://[^\s<>()]*[^\s<>().,] | \b[\w.+-]{{1,64}}@\w+(?:[.-]\w+)+)
    | (?P<negation>{_NEGATION})
    | (?P<number>{quantities.PATTERN})
    | (?P<word>[\p{{L}}\p{{M}}]+(?:[\p{{L}}\p{{M}}\p{{N}}]|[_.](?=\w)|-(?=\d))*)
    """,
    regex.VERBOSE,
)
_WORDS = regex.compile(r"\w+")
_IS_CODE = regex.compile(r".+[\p{Lu}\d_]|.{2,}\.")
_OPENS_A_SENTENCE = regex.compile(r"(?<=(?:^|[.!?:|\n])\W*)")
_OPPOSITES = """
    before/after above/below over/under more/less more/fewer most/least minimum/maximum min/max first/last
    earlier/later higher/lower on/off enabled/disabled enable/disable allowed/forbidden allowed/banned
    accepted/rejected accepted/refused required/optional mandatory/optional open/closed increase/decrease
    included/excluded includes/excludes true/false
"""
_PAIRS = [pair.split("/") for pair in _OPPOSITES.split()]
_NEGATING_PREFIXES = ("un", "non", "in", "im", "dis")


class Span(NamedTuple):
    text: str
    start: int
    end: int


class Difference(NamedTuple):
    kind: Kind
    ours: Span | None
    theirs: Span | None


class _Token(NamedTuple):
    kind: str
    value: object
    span: Span
    unit: str = ""
    # Such as "one", or a capital that opens a sentence: it counts only where the other sentence goes on alike.
    doubtful: bool = False


def differences(ours: str, theirs: str, titles: str = "") -> list[Difference]:
    """A name that the claims' `titles` hold is their subject, and so no difference."""
    first, second, shared = _listed(ours), _listed(theirs), _listed(titles)
    only_ours, only_theirs = _missing(first, second), _missing(second, first)
    subject = {token.value for token in shared if token.kind in ("name", "word")}
    found = []
    for kind in get_args(Kind):
        here, there = ([token for token in side if token.kind == kind] for side in (only_ours, only_theirs))
        for one, other in _paired(here, there, ours, theirs):
            if (one and other) or any(t and not t.doubtful and t.value not in subject for t in (one, other)):
                found.append(Difference(kind, one and one.span, other and other.span))
    return found + list(_opposites(only_ours, only_theirs))


def in_the_same_order(ours: str, theirs: str) -> bool:
    """Whether the numbers, dates and names that both have come in one order: from 5 to 10 is not from 10 to 5."""
    first, second = (
        dict.fromkeys(token.value for token in _tokens(text) if token.kind != "word" and not token.doubtful)
        for text in (ours, theirs)
    )
    return [value for value in first if value in second] == [value for value in second if value in first]


def amounts(text: str) -> set[tuple[Decimal, str]]:
    return {quantities.read(match) for match in _QUANTITY.finditer(text)}


def without_quantities(text: str) -> str:
    return _TOKEN.sub(lambda match: " " if match["number"] or match["date"] else match[0], text)


@lru_cache(maxsize=64)
def _listed(text: str) -> list[_Token]:
    """One sentence is compared with several, for the queue and again for the reply. Do not change the list."""
    return list(_tokens(text))


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        written, kind = match[0], match.lastgroup
        span, folded = Span(written, *match.span()), written.casefold()
        if kind == "word":
            is_code = bool(_IS_CODE.match(written)) and folded not in ("e.g", "i.e")
            is_name = is_code or (written[0].isupper() and written != "I")
            doubtful = is_name and not is_code and bool(_OPENS_A_SENTENCE.match(text, span.start))
            yield _Token("name" if is_name else "word", folded.removesuffix("s"), span, doubtful=doubtful)
        elif kind == "date":
            yield _Token("date", _date(match), span)
        elif kind == "code":
            yield _Token("name", folded, span)
        elif kind == "negation":
            yield _Token("negation", True, span)
        elif kind == "number":
            amount, unit = quantities.read(match)
            yield _Token("number", amount, span, unit, doubtful=amount == Decimal(1) and folded == "one")


def _date(match: "regex.Match[str]") -> object:
    if match["month"]:
        return match["month"][:3], int(match["day"] or 0), match["year"]
    if match["hour"]:
        hour, half = int(match["hour"]), (match["half"] or "").lower()
        return hour % 12 + 12 * (half == "pm") if half else hour, int(match["minute"] or 0)
    word = (match["weekday"] or match[0]).casefold()
    return {"noon": (12, 0), "midnight": (0, 0)}.get(word, word)


def _missing(tokens: list[_Token], others: list[_Token]) -> list[_Token]:
    """Those that the other side lacks, once each. A number with no unit matches that number with any."""
    known = {(type(other.value), other.value, other.unit) for other in others}
    values = {entry[:2] for entry in known}
    missing: dict[object, _Token] = {}
    for token in tokens:
        value = type(token.value), token.value
        if not (
            (*value, token.unit) in known or (*value, "") in known or (not token.unit and value in values)
        ):
            missing.setdefault((value, token.unit), token)
    return list(missing.values())


def _paired(
    first: list[_Token], second: list[_Token], ours: str, theirs: str
) -> Iterator[tuple[_Token | None, _Token | None]]:
    """Each against the first that could stand in its place, or else against nothing."""

    def fits(one: _Token, other: _Token) -> bool:
        following = _WORDS.findall(ours, one.span.end)[:2]
        if following and following == _WORDS.findall(theirs, other.span.end)[:2]:
            return True
        units = {token.unit.removeprefix("working ").replace("month", "second") for token in (one, other)}
        return not (one.doubtful or other.doubtful) and (len(units) == 1 or one.value == other.value)

    for one in first:
        other = next((other for other in second if fits(one, other)), None)
        second = [token for token in second if token is not other]
        yield one, other
    yield from ((None, other) for other in second)


def _opposites(ours: list[_Token], theirs: list[_Token]) -> Iterator[Difference]:
    words = {other.span.text.casefold(): other for other in theirs}
    for one in ours:
        for word in _opposites_of(one.span.text.casefold()):
            if word in words:
                yield Difference("negation", one.span, words[word].span)


@lru_cache(maxsize=4096)
def _opposites_of(word: str) -> list[str]:
    negated = [prefix + word for prefix in _NEGATING_PREFIXES if len(word) > 3]
    stems = (word.removeprefix(prefix) for prefix in _NEGATING_PREFIXES)
    paired = [other for pair in _PAIRS if word in pair for other in pair if other != word]
    return list(dict.fromkeys([*negated, *(stem for stem in stems if 3 < len(stem) < len(word)), *paired]))
