"""Cuts an excerpt that still means what it did in its place. Nothing is reworded, and a gap is marked."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

GAP = "…"
MAX_LEAD_IN_CHARACTERS = 300
LEAST_SECTION_CHARACTERS = 500
# How far above an excerpt its table or list may begin.
MAX_LINES_BACK = 2000

_FENCE = re.compile(r"\n[ \t]*(`{3,}|~{3,})([^\n]*)")
_TABLE_RULE = re.compile(r"[ \t|:]*-[-\s|:]*")
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]")
_HEADING = re.compile(r"#{1,6} ")


class _Block(NamedTuple):
    start: int
    end: int
    fence: str


def excerpt(text: str, passage: str, room: int) -> str:
    """The passage with what it needs to be understood. It passes `room` only if no less would make sense."""
    blocks, span = _code_blocks(text), _place(text, passage)
    found = _in_context(text, blocks, *_with_whole_code(blocks, *span))
    return found if len(found) <= room else _in_context(text, blocks, *span)


def sections(text: str, passages: Sequence[str], room: int, wanted: int) -> str:
    """The passages, best first, under their headings and grown to about `wanted` characters in all."""
    blocks = _code_blocks(text)
    for count in range(min(len(passages), max(1, wanted // LEAST_SECTION_CHARACTERS)), 0, -1):
        spans: list[tuple[int, int]] = []
        for start, end in sorted(
            _grown(text, blocks, *_place(text, p), wanted // count) for p in passages[:count]
        ):
            if spans and not text[spans[-1][1] : start].strip():
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        found = f"\n{GAP}\n".join(_in_context(text, blocks, *span, with_heading=True) for span in spans)
        if len(found) <= room:
            return found
    return excerpt(text, passages[0], room)


def _place(text: str, passage: str) -> tuple[int, int]:
    start = max(0, text.find(passage))
    line = text.rfind("\n", 0, start) + 1
    return line if text[line:start].isspace() else start, start + len(passage)


def _code_blocks(text: str) -> list[_Block]:
    if "```" not in text and "~~~" not in text:
        return []
    blocks, opening = [], None
    # The added line break puts each match's start at the start of its line in `text`.
    for line in _FENCE.finditer(f"\n{text}"):
        if not opening:
            opening = None if "`" in line[2] else line
        elif line[1].startswith(opening[1]) and not line[2].strip():
            blocks.append(_Block(opening.start(), line.end() - 1, opening[1]))
            opening = None
    return [*blocks, _Block(opening.start(), len(text), opening[1])] if opening else blocks


def _block_around(blocks: list[_Block], place: int) -> _Block | None:
    before = bisect_left(blocks, (place,))
    return blocks[before - 1] if before and place < blocks[before - 1].end else None


def _with_whole_code(blocks: list[_Block], start: int, end: int) -> tuple[int, int]:
    first, last = _block_around(blocks, start), _block_around(blocks, end)
    return first.start if first else start, last.end if last else end


def _grown(text: str, blocks: list[_Block], start: int, end: int, wanted: int) -> tuple[int, int]:
    """Takes in the start of its section if that fits, and then the paragraphs that follow."""
    start, end = _with_whole_code(blocks, start, end)
    spare = wanted - (end - start)
    section = _heading_above(text, blocks, start)
    # The first steps of a procedure matter more than the procedure after it.
    if section is not None and start - section <= wanted:
        start, spare = section, spare - (start - section)
    stop = end + max(0, spare)
    # A text's opening leads on into its sections, but one section need have nothing to do with the next.
    if text[:start].strip() and (following := text.find("\n\n#", end, stop)) >= 0:
        stop = following + 2
    while stop < len(text) and (stop := text.rfind("\n\n", end, stop)) > end:
        last_line = text[text.rfind("\n", 0, stop) + 1 : stop].rstrip()
        # A heading or a lead-in says nothing without what follows it.
        if not (_block_around(blocks, stop) or last_line.endswith(":") or _HEADING.match(last_line)):
            break
    return start, max(end, min(stop, len(text)))


def _heading_above(text: str, blocks: list[_Block], place: int) -> int | None:
    """Where the heading of the section that holds `place` starts."""
    stop = place + 1
    while stop > 0:
        start = text.rfind("\n#", 0, stop) + 1
        if _HEADING.match(text, start) and not _block_around(blocks, start):
            return start
        stop = start - 1
    return None


def _in_context(text: str, blocks: list[_Block], start: int, end: int, *, with_heading: bool = False) -> str:
    body = text[start:end].rstrip()
    if last := _block_around(blocks, end):
        body += f"\n{GAP}\n{last.fence}"
    if first := _block_around(blocks, start):
        body = f"{_line_at(text, first.start)}\n{GAP}\n{body}"
        start = first.start
    body = _introduced(text, start, body, is_code=any(block.start == start for block in blocks))
    section = _heading_above(text, blocks, start) if with_heading else None
    if section is not None and (heading := _line_at(text, section)) not in body:
        body = f"{heading}\n{GAP}\n{body}"
    return body


def _line_at(text: str, start: int) -> str:
    return text[start : start + MAX_LEAD_IN_CHARACTERS].partition("\n")[0].rstrip()


def _introduced(text: str, start: int, body: str, *, is_code: bool) -> str:
    """`body` under its table's header, or under the words that lead into its list or code."""
    begins = text.rfind("\n", 0, start) + 1
    line, cut_off = _line_at(text, begins), text[begins:start]
    previous = text[text.rfind("\n", 0, max(0, begins - 1)) + 1 : begins]
    follows_an_item = previous.strip() and _is_in_list(previous) and not _HEADING.match(line)
    is_listed = is_code or _is_in_list(line) or follows_an_item
    above = text[:begins].rsplit("\n", MAX_LINES_BACK)[:-1] if is_listed or "|" in line else []
    if "|" in line and not is_code and (header := _table_header(above, line)):
        return "\n".join([*header, body])
    leading = _lead_in(above, line) if is_listed else []
    if not leading:
        return body
    skipped = above[leading[0] :]
    if sum(map(len, skipped)) + len(cut_off) <= MAX_LEAD_IN_CHARACTERS:
        return "\n".join([*skipped, cut_off + body])
    return "\n".join([*(above[row][-MAX_LEAD_IN_CHARACTERS:] for row in leading), GAP, body])


def _table_header(above: list[str], line: str) -> list[str]:
    if _TABLE_RULE.fullmatch(line):
        return above[-1:]
    for row in range(len(above) - 1, 0, -1):
        if "|" not in above[row]:
            break
        if _TABLE_RULE.fullmatch(above[row]):
            return above[row - 1 : row + 1]
    return []


def _is_in_list(line: str) -> bool:
    return bool(_LIST_ITEM.match(line)) or line.startswith((" ", "\t"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _lead_in(above: list[str], line: str) -> list[int]:
    """The rows of the paragraph before the list, and of each item that `line` is nested in."""
    rows: list[int] = []
    depth = _indent(line)
    for row in range(len(above) - 1, -1, -1):
        other = above[row]
        if not other.strip():
            continue
        if not _is_in_list(other):
            first = row
            while first and _is_prose(above[first - 1]):
                if sum(map(len, above[first - 1 : row + 1])) > MAX_LEAD_IN_CHARACTERS:
                    break
                first -= 1
            return [*range(first, row + 1), *rows] if not other.startswith(("```", "~~~")) else rows
        if _LIST_ITEM.match(other) and _indent(other) < depth:
            rows, depth = [row, *rows], _indent(other)
    return rows


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not _is_in_list(line) and not line.startswith(("```", "~~~"))
