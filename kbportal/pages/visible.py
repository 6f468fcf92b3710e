"""Untrusted text as HTML in which nothing is hidden: unseen characters are named, marked places highlighted.

It works in two steps, so that Markdown can be rendered between them: `add_markers` on the source, and
`markers_to_tags` on the escaped result. The markers are Unicode noncharacters, which count as unseen
themselves, so text cannot forge one.
"""

from collections.abc import Iterable
from itertools import groupby

import regex
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

Place = tuple[int, int]

MARK_START, MARK_END, NAME_START, NAME_END = MARKERS = "\ufdd0\ufdd1\ufdd2\ufdd3"

_UNSEEN = regex.compile(
    # One presentation selector after an emoji, or one joiner between two, is part of the picture.
    r"(?:\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?\u200d(?=\p{Extended_Pictographic})"
    r"|\p{Extended_Pictographic}\ufe0f)(*SKIP)(*FAIL)"
    r"|(?:[[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{DI}\p{NChar}\u2800]--[\t\n\r]]|\r(?!\n))+",
    regex.V1,
)
_PIECE = regex.compile(f"(<[^>]*>|[{MARKERS}])")
_TAG_BLOCK = 0xE0000


def visible(text: str, places: Iterable[Place] = ()) -> SafeString:
    return mark_safe(markers_to_tags(escape(add_markers(text, places))))


def add_markers(text: str, places: Iterable[Place] = ()) -> str:
    pieces = []
    done = 0
    for start, end in sorted(places):
        start = max(start, done)
        if start < end:
            pieces += [_name_unseen(text[done:start]), MARK_START, _name_unseen(text[start:end]), MARK_END]
            done = end
    return "".join([*pieces, _name_unseen(text[done:])])


def markers_to_tags(html: str) -> str:
    """Wraps each run of text by itself, so that a mark which crosses tags leaves them well nested."""
    if not any(marker in html for marker in MARKERS):
        return html
    pieces = []
    marked = naming = False
    for piece in _PIECE.split(html):
        if piece in (MARK_START, MARK_END):
            marked = piece == MARK_START
        elif piece in (NAME_START, NAME_END):
            naming = piece == NAME_START
        elif piece.startswith("<") or not piece.strip():
            pieces.append(piece)
        else:
            piece = f'<span class="unseen">{piece}</span>' if naming else piece
            pieces.append(f"<mark>{piece}</mark>" if marked else piece)
    return "".join(pieces)


def _name_unseen(text: str) -> str:
    return _UNSEEN.sub(lambda run: f"{NAME_START}{_names(run[0])}{NAME_END}", text)


def _names(run: str) -> str:
    names = []
    for is_tag, characters in groupby(run, lambda character: 0x20 <= ord(character) - _TAG_BLOCK < 0x7F):
        if is_tag:
            # Tag characters mirror ASCII, and a language model reads them as such.
            names.append("hidden text: " + "".join(chr(ord(tag) - _TAG_BLOCK) for tag in characters))
            continue
        for character, repeats in groupby(characters):
            count = len(list(repeats))
            names.append(f"U+{ord(character):04X}" + (f"×{count}" if count > 1 else ""))
    return " ".join(names)
