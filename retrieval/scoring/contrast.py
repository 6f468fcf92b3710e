"""Chooses between two articles whose titles are alike, by what differs between them.

The model hardly tells "turn on" from "turn off", and the word index leaves such small words out.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

import regex

from retrieval.terms import overlap, word_terms, words

# Titles with this share of their words in common are about one thing.
ALIKE_TITLES = 0.5
MOST_DIFFERENT_WORDS = 2

# Each pair of opposites, with the other ways to say either side.
_OPPOSITES = [
    (
        "on enable activate start begin resume allow add join subscribe connect link install show open create",
        "off disable deactivate stop end cancel block remove delete leave quit rid hide close terminate "
        "lock freeze mute pause suspend revoke",
    ),
    ("before prior until", "after already once"),
    ("in into", "out"),
    ("to", "from"),
    ("with", "without"),
    ("up increase raise higher more upgrade maximum", "down decrease reduce lower less downgrade minimum"),
    ("over above", "under below"),
    ("import upload", "export download"),
    ("inside internal domestic", "outside external international abroad"),
    ("inbound incoming receive", "outbound outgoing send"),
]
_ON_OFF, _UNLISTED = 0, -1
_SMALL_OPPOSITES = frozenset(["on", "before", "after", "in", "into", "to", "from", "with", "not"])
_UNDOING = regex.compile(r"(?:un|dis|de|non)-?(\p{L}{4,})")
_NOT = regex.compile(r"n['’]t\b|\b(?:cannot|cant|dont|doesnt|didnt|isnt|wont|hasnt|never|unable|no)\b")
# What follows one of these, to the end of its clause, is what the sender does not want.
_UNWANTED = regex.compile(
    r"""(?:(?:\b(?:not|dont|no\ longer|never)|n['’]t)\ (?:\w+\ )?(?:want|wish|need|like|looking|trying|asking)
        |\b(?:rather\ (?:not|than)|instead\ of)|(?:please\ |^)(?:do\ not|don['’]?t|no\ more)
        |(?<=,\ |but\ |and\ )not)\b
        (?P<what>.*?)(?=[,.;!?]|\b(?:but|only|just|how|i)\b|$)""",
    regex.VERBOSE,
)
# A request may tell how things stand before it asks for the opposite: "I locked it, how do I unlock it?"
_SO_FAR = regex.compile(
    r"\b(?:i|we|is|are|was|were)(?:['’]ve| have| had| been| just| already| \w+ly)* (?:\w\w+ed|on|off)\b"
    r".*?(?=[,.;!?]|\b(?:and|but|so|how)\b|$)"
)
_ASKING = regex.compile(
    r"\b(?:how|can|could|want|need|like to|please)\b(?!['’]t| to know| (?:you )?show me).*?(?=[,.;!?]|\bi \w+ed\b|$)"
)
_REGRET = regex.compile(
    r"\b(?:by (?:mistake|accident)|accidentally|mistakenly|undo|revert|changed my mind)\b"
)
_RUN_TOGETHER = regex.compile(r"\b(check|log|sign|opt)(in|out)\b")
_DENIED = regex.compile(r"(?|\bnon[- ]?(\p{L}{4,})|(?:\bnot|n['’]t) (?:an? )?(\p{L}{3,}[ai]ble)\b)")


def _marks(text: str) -> list[str]:
    """A text's terms, and those of its function words that have an opposite."""
    found: list[str] = []
    for word in words(_RUN_TOGETHER.sub(r"\1 \2", _NOT.sub(" not", text.casefold()))):
        parts = word.split("-") if word.replace("-", "").isalpha() else [word]
        for part in parts:
            found += [part] if part in _SMALL_OPPOSITES else word_terms(part)[-1:]
    return found


_SIDES = {
    mark: (pair, side)
    for pair, both in enumerate(_OPPOSITES)
    for side, ways in zip((1, -1), both, strict=True)
    for mark in _marks(ways)
}
_ON_OFF_PHRASES = {
    **dict.fromkeys([("set", "up"), ("sign", "up"), ("opt", "in"), ("opt", "into")], 1),
    **dict.fromkeys([("turn", "on"), ("switch", "on"), ("back", "on")], 1),
    ("opt", "out"): -1,
}
# These stand in most sentences, so they say something only beside the word that they follow in a title.
_PREPOSITIONS = frozenset(["on", "in", "into", "to", "from", "with"])


@dataclass(frozen=True)
class Wording:
    order: tuple[str, ...]
    marks: frozenset[str]
    undone: frozenset[str]
    """The words that it has with "un" or the like in front: "subscribe" for "unsubscribe"."""
    denied: frozenset[str]
    """Whole words: "refundable" for "non-refundable" and for "not refundable"."""
    affirmed: frozenset[str]

    @property
    def route(self) -> frozenset[str]:
        """Its ends: "from pdf" and "to word", for "PDF to Word"."""
        steps = list(pairwise(mark.replace("into", "to") for mark in self.order))
        ends = {f"{word} {place}" for word, place in steps if word in ("to", "from")}
        return frozenset(ends | {f"from {place}" for place, word in steps if word == "to"})


@lru_cache(maxsize=2048)
def title_wording(title: str) -> Wording:
    return _wording(title)


def _wording(text: str) -> Wording:
    text = text.casefold()
    order, whole = tuple(_marks(text)), frozenset(words(text))
    undone = frozenset(m for word in map(_UNDOING.fullmatch, whole) if word for m in _marks(word[1]))
    denied = frozenset(_DENIED.findall(text))
    return Wording(order, frozenset(order), undone, denied, whole - denied)


_NOTHING = _wording("")


@dataclass(frozen=True)
class Difference:
    """What only the first of two titles has, and what only the second has."""

    first: Wording
    second: Wording
    only: tuple[frozenset[str], frozenset[str]]
    sides: tuple[int, int] | None
    """If they are opposites: the pair in `_OPPOSITES`, and the side that the first title is on."""

    @property
    def plainer(self) -> int:
        """1 if the second title only adds to the first, -1 if the first only adds to the second, else 0."""
        return bool(self.only[1]) - bool(self.only[0])

    @property
    def is_one_word(self) -> bool:
        return len(self.only[0]) == len(self.only[1]) == 1

    @property
    def is_subtle(self) -> bool:
        """Whether the model is blind to it: opposites, directions, numbers, or C against C++."""
        marks = self.only[0] | self.only[1]
        coded = all(self.only) and all(any(not m.isalpha() for m in only) for only in self.only)
        negated = marks == {"not"} or self.first.denied != self.second.denied
        return bool(self.sides) or coded or negated or any(m[-1] in "+#" for m in marks)


@lru_cache(maxsize=4096)
def difference(first_title: str, second_title: str) -> Difference | None:
    """None unless the titles are alike, and yet not the same."""
    first, second = title_wording(first_title), title_wording(second_title)
    ours, theirs = first.marks - second.marks, second.marks - first.marks
    if first.marks.isdisjoint(second.marks - _PREPOSITIONS):
        return None
    sides = _opposition(ours, theirs, first, second)
    if not sides or (ours - _PREPOSITIONS and theirs - _PREPOSITIONS):
        ours, theirs = ours - _PREPOSITIONS, theirs - _PREPOSITIONS
    shared = set(first.marks & second.marks)
    if not (ours or theirs):
        routes = first.route - second.route, second.route - first.route
        return Difference(first, second, routes, None) if all(routes) else None
    if max(len(ours), len(theirs)) > MOST_DIFFERENT_WORDS:
        return None
    if overlap(shared | ours, shared | theirs) < ALIKE_TITLES:
        return None
    return Difference(first, second, (ours, theirs), sides)


def _opposition(
    ours: frozenset[str], theirs: frozenset[str], first: Wording, second: Wording
) -> tuple[int, int] | None:
    for side, undone in ((1, ours & second.undone), (-1, theirs & first.undone)):
        if undone:
            # To unblock is to turn on, and to unsubscribe is to turn off.
            pair, its_side = _SIDES.get(min(undone), (_UNLISTED, 1))
            return pair, side * its_side
    held = {_SIDES[mark] for mark in theirs if mark in _SIDES}
    opposed = [_SIDES[m] for m in ours if m in _SIDES and (_SIDES[m][0], -_SIDES[m][1]) in held]
    return min(opposed, default=None)


class Request:
    """A request's words, as those that it wants and those that it turns down."""

    def __init__(self, text: str) -> None:
        text = text.casefold()
        wanted = _UNWANTED.sub(" ", text)
        self._wanted = _wording(wanted)
        so_far = " ".join(_SO_FAR.findall(wanted))
        self._asked = _wording(" ".join(_ASKING.findall(wanted)) if so_far else "")
        self._regretted = _wording(so_far if _REGRET.search(wanted) else "")
        self._unwanted = _wording(" ".join(match["what"] for match in _UNWANTED.finditer(text)))

    def prefers(self, difference: Difference) -> int:
        """1 if it asks for the first title, -1 if for the second, and 0 if it does not say."""
        if difference.sides:
            if lead := _lead(self._asked, _NOTHING, difference):
                return lead
            can_be_undone = difference.sides[0] in (_ON_OFF, _UNLISTED)
            if can_be_undone and (lead := _lead(_NOTHING, self._regretted, difference)):
                return lead
        if lead := _lead(self._wanted, self._unwanted, difference):
            return lead
        if (
            difference.sides
            and difference.sides[0] == _ON_OFF
            and self._unwanted.marks & difference.first.marks
        ):
            # Not to want the thing itself is to want it off.
            return -difference.sides[1]
        return 0

    def turns_down(self, marks: frozenset[str]) -> bool:
        return not marks.isdisjoint(self._unwanted.marks - self._wanted.marks)

    def says_more_than(self, difference: Difference) -> bool:
        """Whether it has a word that neither title has, which may mean one of them."""
        return bool(self._wanted.marks - difference.first.marks - difference.second.marks - _SMALL_OPPOSITES)


def _lead(wanted: Wording, unwanted: Wording, difference: Difference) -> int:
    for reading in (_by_denial, _by_own_words, _by_side):
        if lead := reading(wanted, difference) - reading(unwanted, difference):
            return 1 if lead > 0 else -1
    return 0


def _by_denial(request: Wording, difference: Difference) -> int:
    ours, theirs = (
        bool(request.denied & title.affirmed or request.affirmed & title.denied)
        for title in (difference.first, difference.second)
    )
    return theirs - ours


def _by_own_words(request: Wording, difference: Difference) -> int:
    titles = (difference.first, difference.second)
    ours, theirs = (
        sum(_says(request, mark, title) for mark in only)
        for only, title in zip(difference.only, titles, strict=True)
    )
    return ours - theirs


def _says(request: Wording, mark: str, title: Wording) -> bool:
    if " " in mark:
        return mark in request.route
    if mark not in request.marks or mark not in _PREPOSITIONS:
        return mark in request.marks
    place = title.order.index(mark)
    before, after = title.order[max(0, place - 1) : place], title.order[place + 1 : place + 2]
    for at in (at for at, word in enumerate(request.order) if word == mark):
        following = request.order[at + 1 : at + 2]
        # "Turn it on", "switch on alerts" and "turn alerts on", but not "alerts on my phone".
        if before == request.order[max(0, at - 1) : at] or not following or following == after:
            return True
    return False


def _by_side(request: Wording, difference: Difference) -> int:
    if not difference.sides:
        return 0
    pair, first_side = difference.sides
    shared = difference.first.marks & difference.second.marks
    said = {_SIDES[mark] for mark in request.marks - shared - _PREPOSITIONS if mark in _SIDES}
    sides = {side for its_pair, side in said if its_pair == pair}
    sides |= {-_SIDES[mark][1] for mark in request.undone if _SIDES.get(mark, (None,))[0] == pair}
    if pair == _ON_OFF:
        phrases = [*pairwise(request.order), *product(request.order, request.order[-1:])]
        sides |= {_ON_OFF_PHRASES[phrase] for phrase in phrases if phrase in _ON_OFF_PHRASES}
    # "Stop showing" and "remove the link" undo something: the negative word governs the other.
    return first_side * (min(sides, default=0) if pair == _ON_OFF else sum(sides))
