"""Cuts a claim into the passages that are embedded, matched and shown as excerpts."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import regex

from retrieval.terms import TITLE_CHARACTERS, UNSPACED, terms, title_term

PASSAGE_CHARACTERS = 600
# A title this long says something by itself, and a text this long drowns it out.
TELLING_TITLE_CHARACTERS = 20
DROWNING_TEXT_CHARACTERS = 200
SHORT_PIECE_CHARACTERS = 300
LEAST_SUBJECT_TERMS = 4

# A list belongs to the sentence that leads into it.
_NEXT_PARAGRAPH = regex.compile(r"[.!?。！？][ \t]*\r?\n\r?\n(?=[#\p{L}])")
# Where to cut, best first: before a heading, then after a paragraph, a line, a sentence and a word.
_BREAKS = [
    regex.compile(pattern, regex.REVERSE)
    for pattern in (r"\n(?=#{1,6} )", r"\n\r?\n", r"\n", r"[.!?]\s|[。！？।]", r"\s")
]
# Link targets, tags, table rules and Markdown's marks cost the model many tokens and tell it nothing.
_MARKUP = regex.compile(
    r"\]\([^()\s]*\)|</?(?:a|b|br|div|img|p|span|td|tr)\b[^<>]*>|[-=_]{3,}|(?<!\b[A-Z])#|[\\*`|\[\]]"
)
_IMAGE_DATA = regex.compile(r"(?<=;base64,)[A-Za-z0-9+/=%]{40,}+(?:\r?\n[A-Za-z0-9+/=%]{40,}+)*+")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """A verbatim slice of the claim's text, `without_image_data`."""
    embedded: str
    """What stands for it in the index, as a vector and as terms: the title, then the text without markup."""
    title: str = field(default="", compare=False)
    """The claim's whole title, on its first passage only."""

    @property
    def terms(self) -> list[str]:
        return terms(self.embedded) + ([title_term(self.title)] if self.title else [])


def split(title: str, text: str) -> list[Passage]:
    """The passages of a claim, in order, cut at the largest breaks that fit. There is always at least one.

    A longer claim's title also gets a passage of its own, last, which shows the text's opening: a request
    often rewords a title and nothing else.
    """
    heading = plain(title[:TITLE_CHARACTERS])
    pieces = list(_pieces(without_image_data(text))) or [""]
    passages = [Passage(piece, titled(heading, plain(piece) or piece)) for piece in pieces]
    passages[0] = replace(passages[0], title=title)
    if _weight(heading) >= TELLING_TITLE_CHARACTERS and _weight(text) > DROWNING_TEXT_CHARACTERS:
        passages.append(Passage(pieces[0], heading))
    return passages


def without_image_data(text: str) -> str:
    """The text with an ellipsis for the contents of each file that is written into it."""
    return _IMAGE_DATA.sub("…", text) if ";base64," in text else text


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _length(text[start : start + PASSAGE_CHARACTERS + 1])
        end = start + _one_subject(text[start:end])
        if piece := text[start:end].strip():
            yield piece
        start = end


def _length(window: str) -> int:
    """How much of the window makes one passage."""
    weight = _weight(window)
    if weight <= PASSAGE_CHARACTERS:
        return len(window)
    room = PASSAGE_CHARACTERS * len(window) // weight
    breaks = (pattern.search(window, room // 3, room) for pattern in _BREAKS)
    return next((found.end() for found in breaks if found), room)


def _one_subject(piece: str) -> int:
    """How much of a piece comes before a paragraph that shares no word with what led up to it.

    Embedded together, the longer of two subjects would drown the other out.
    """
    if _weight(piece) > SHORT_PIECE_CHARACTERS:
        for gap in _NEXT_PARAGRAPH.finditer(piece):
            paragraph = _NEXT_PARAGRAPH.split(piece[gap.end() :], maxsplit=1)[0]
            before, after = set(terms(piece[: gap.end()])), set(terms(paragraph))
            if min(len(before), len(after)) >= LEAST_SUBJECT_TERMS and before.isdisjoint(after):
                return gap.end()
    return len(piece)


def _weight(text: str) -> int:
    """A text's length in letters. A character of Chinese says about as much as three."""
    return len(text) + 2 * sum(map(len, UNSPACED.findall(text)))


def plain(text: str) -> str:
    return " ".join(_MARKUP.sub(lambda mark: "" if mark[0] == "\\" else " ", text).split())


def titled(heading: str, body: str) -> str:
    return body if body.startswith(heading) else f"{heading}: {body}"
