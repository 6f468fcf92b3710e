"""A Markdown file: optional front matter, then the article's text exactly as saved."""

import re
import tomllib
from collections.abc import Iterable, Iterator

from governance.rules.fields import MAX_STATEMENT_BYTES
from kbportal.importing.items import Item, Skipped, Unreadable
from kbportal.importing.lines import check_characters
from kbportal.importing.plain_yaml import Pairs, read_yaml
from kbportal.importing.records import build_item, known_values

_MAX_FRONT_MATTER = 1536 * 1024
_OPENING = re.compile(r"(?:\s*[\r\n])?(---|\+\+\+)[ \t]*(?:yaml)?(?:\r\n|\n|\r)")
_CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?:\r\n|\n|\r|\Z)"),
}
_IF_A_RULE = "If the text is meant to start with a horizontal rule, write the rule as ***."


def read_markdown(file: str, lines: Iterator[str]) -> Iterator[Item]:
    """`file` is also the article's id, unless the front matter gives one."""
    content = _whole_file(lines)
    if not content.strip():
        return
    front_matter, text = _split(content)
    if text.strip():
        yield build_item(file, 1, {"id": file, **known_values(front_matter), "text": text})
    else:
        yield Skipped(f"{file}:1", "It has front matter but no text.")


def _whole_file(lines: Iterator[str]) -> str:
    kept, length = [], 0
    for number, line in enumerate(lines, 1):
        length += len(line)
        if length > _MAX_FRONT_MATTER + MAX_STATEMENT_BYTES:
            raise Unreadable("The file is too large: an article's limit is 512 KiB. Split the article.")
        check_characters(line, number)
        kept.append(line)
    return "".join(kept)


def _split(content: str) -> tuple[Iterable[tuple[object, object]], str]:
    opening = _OPENING.match(content)
    if not opening:
        return [], content
    fence, fence_line = opening[1], len(opening[0].splitlines())
    closing = _CLOSING[fence].search(content, opening.end())
    if not closing:
        raise Unreadable(f"The front matter is never closed by a line of {fence}. {_IF_A_RULE}", fence_line)
    source = content[opening.end() : closing.start()]
    try:
        return (_yaml_pairs if fence == "---" else _toml_pairs)(source), content[closing.end() :]
    except Unreadable as error:
        raise Unreadable(f"The front matter {error.cause}", fence_line + error.line) from None


def _yaml_pairs(source: str) -> Iterable[tuple[object, object]]:
    pairs = read_yaml(source)
    if pairs is not None and not isinstance(pairs, Pairs):
        raise Unreadable(f"must be lines of “name: value”. {_IF_A_RULE}")
    return pairs or []


def _toml_pairs(source: str) -> Iterable[tuple[object, object]]:
    """Hugo's front matter. Taken as text, it would publish drafts."""
    # tomllib needs time and memory in the square of a dotted name's length.
    if len(source) > 8192:
        raise Unreadable("is over the limit of 8 KiB for TOML. Write it as YAML.")
    try:
        return tomllib.loads(source).items()
    except (ValueError, RecursionError):
        raise Unreadable("is not valid TOML.") from None
