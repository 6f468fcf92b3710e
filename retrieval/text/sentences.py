"""Cuts a passage into the sentences that are compared with those of other claims."""

from itertools import pairwise
from typing import NamedTuple

import regex

from retrieval.text.passages import plain

# Markdown wraps its lines, so a line ends a sentence only before a blank line or another kind of block.
_BLOCK = regex.compile(
    r"""
      ^[ \t]*(?P<fence>```|~~~).*\n(?P<text>(?s:.*?))(?:^[ \t]*(?P=fence)|\Z)
    | ^[ \t]*\#{1,6}[ \t].*
    | ^[ \t]*(?P<text>\|.*)
    | ^[ \t>]*(?:(?:[-*+•]|\d{1,3}[.)])[ \t]+)?
      (?P<text>\S.*(?:\n(?![ \t>]*(?:\r?$|[-*+•][ \t]|\d{1,3}[.)][ \t]|\#{1,6}[ \t]|```|~~~|\|)).*)*+)
    """,
    regex.MULTILINE | regex.VERBOSE,
)
_END = regex.compile(
    r"""
      (?<!\b(?:\p{Lu}|e\.g|i\.e|vs|Mrs?|Ms|Dr|St|No|approx|incl))[.!?]["'”’)*_]{0,3}(?=\s+[^\s\p{Ll}])
    | (?<=\p{L}{4}|\d)[.!?](?=\s)
    | [。！？।]
    """,
    regex.VERBOSE,
)
_SAYS_SOMETHING = regex.compile(r"[\p{L}\p{N}]")


class Sentence(NamedTuple):
    text: str
    """A verbatim slice of the passage."""
    embedded: str


def is_one_sentence(passage: str) -> bool:
    """A quick test, which may say no to one that is."""
    return "\n" not in passage and not _END.search(passage, 0, len(passage) - 1)


def sentences(passage: str) -> list[Sentence]:
    """In order, and always at least one. Headings count only in a passage that has nothing else."""
    blocks = [] if is_one_sentence(passage) else [block["text"] for block in _BLOCK.finditer(passage)]
    pieces = [piece for block in filter(None, blocks) for piece in _cut(block)] or [passage]
    return [Sentence(piece, plain(piece) or piece) for piece in pieces]


def _cut(block: str) -> list[str]:
    cuts = [0, *(end.end() for end in _END.finditer(block)), len(block)]
    return [
        block[start:end].strip() for start, end in pairwise(cuts) if _SAYS_SOMETHING.search(block, start, end)
    ]
