"""A word diff. Sentences are matched first, then words within those that changed, so it stays quick."""

import re
from collections.abc import Iterator
from itertools import groupby

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel, Postfix, Prefix

from kbportal.pages.visible import visible

_SENTENCE = re.compile(r"(?<=\n)|(?<=[.!?] )|(?<=。)")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_FULL_STOP = re.compile(r"(?=\.(?!\S))")
_MAX_COMPARISONS = 200_000_000
_CONTEXT = 100

Change = tuple[str, str]


def word_diff(old: str, new: str) -> SafeString:
    # Browsers send every line ending as CRLF, and a change of line ending alone cannot be seen.
    changes = list(_changes(old.replace("\r\n", "\n"), new.replace("\r\n", "\n")))
    pieces = []
    for position, (before, after) in enumerate(changes):
        if before == after:
            pieces.append(_unchanged(before, first=position == 0, last=position == len(changes) - 1))
        else:
            pieces += [_changed("del", before), _changed("ins", after)]
    return mark_safe("".join(pieces))


def _changes(old: str, new: str) -> Iterator[Change]:
    fine = []
    for before, after in _align(_SENTENCE.split(old), _SENTENCE.split(new)):
        fine += [(before, after)] if before == after else _align_words(before, after)
    # A lone space between two changed words joins them, so a rewritten phrase reads as one change.
    for _, run in groupby(fine, lambda change: change[0] == change[1] != " "):
        befores, afters = zip(*run, strict=True)
        yield "".join(befores), "".join(afters)


def _align_words(old: str, new: str) -> list[Change]:
    """A sentence keeps its own full stop when those after it come or go."""
    changes = _align(_WORD.findall(old), _WORD.findall(new))
    match changes:
        case [*earlier, (before, after), (ending, same)] if ending == same and _FULL_STOP.match(ending):
            if bool(_FULL_STOP.search(before)) != bool(_FULL_STOP.search(after)):
                old_words, old_rest = _FULL_STOP.split(before + ending, maxsplit=1)
                new_words, new_rest = _FULL_STOP.split(after + ending, maxsplit=1)
                rests = _align(_WORD.findall(old_rest), _WORD.findall(new_rest))
                return [*earlier, (old_words, new_words), *rests]
    return changes


def _align(old: list[str], new: list[str]) -> list[Change]:
    """Stretches of the two texts side by side, alike and unlike by turns."""
    if len(old) * len(new) > _MAX_COMPARISONS:
        return _align_ends(old, new)
    changes = []
    for _, run in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(run)
        before, after = (
            old[steps[0].src_start : steps[-1].src_end],
            new[steps[0].dest_start : steps[-1].dest_end],
        )
        changes.append(("".join(before), "".join(after)))
    return changes


def _align_ends(old: list[str], new: list[str]) -> list[Change]:
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    cuts = [(text[:start], text[start : len(text) - end], text[len(text) - end :]) for text in (old, new)]
    return [("".join(before), "".join(after)) for before, after in zip(*cuts, strict=True)]


def _changed(tag: str, text: str) -> str:
    shown = text.replace("\n", "↵\n") if text.isspace() else text
    return f"<{tag}>{visible(shown)}</{tag}>" if text else ""


def _unchanged(text: str, *, first: bool, last: bool) -> str:
    if len(text) < (2 if first or last else 3) * _CONTEXT:
        return visible(text)
    head, tail = "" if first else text[:_CONTEXT], "" if last else text[-_CONTEXT:]
    head = head.rsplit("\n" if "\n" in head else " ", 1)[0].rstrip()
    tail = tail.split("\n" if "\n" in tail else " ", 1)[-1].lstrip("\n")
    skipped = len(text[len(head) : len(text) - len(tail)].split())
    return f'{visible(head)}<span class="gap">{skipped:,} unchanged words</span>{visible(tail)}'
