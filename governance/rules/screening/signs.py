"""How a text is searched for one kind of thing.

Two habits keep this quick on any input. A pattern runs only if a literal clue to it is in the text.
And every repeat is bounded, or can start only at the edge of its run, so no stretch is scanned from each of
its characters.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    """`text[start:end]` looks like `kind`."""

    kind: str
    start: int
    end: int


@dataclass(frozen=True)
class Sign:
    kind: str
    clues: list[str]  # one of these is in the outline of any text that the pattern matches
    pattern: re.Pattern[str]
    confirms: Callable[[re.Match[str]], object]

    def marks(self, text: str) -> Iterator[Mark]:
        return (
            Mark(self.kind, *match.span()) for match in self.pattern.finditer(text) if self.confirms(match)
        )


_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")


def clued(signs: list[Sign], text: str) -> list[Sign]:
    # The outline is the text in lower-case ASCII with each digit a 0, so that a clue can be a number's shape.
    outline = text.encode("ascii", "replace").lower().translate(_DIGITS_TO_ZERO).decode()
    found = []
    for sign in signs:
        for clue in sign.clues:
            if clue in outline:
                found.append(sign)
                break
    return found


def sign_of(
    kind: str, clues: str, pattern: str, confirms: Callable[[re.Match[str]], object] = lambda match: True
) -> Sign:
    return Sign(kind, clues.split("|"), re.compile(pattern, re.ASCII), confirms)
