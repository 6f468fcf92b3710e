"""A Markdown file, split into its front matter and its text exactly as saved."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from governance.rules.fields import MAX_STATEMENT_BYTES
from kbportal.importing.items import Unreadable
from kbportal.importing.lines import check_characters
from kbportal.importing.plain_yaml import Pairs, read_yaml
from kbportal.importing.values import named

_MAX_FRONT_MATTER = 1536 * 1024
_OPENING = re.compile(r"(?:\s*[\r\n])?(---|\+\+\+)[ \t]*(?:ya?ml|(toml|json|js))?(?:\r\n|\n|\r)")
_CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?:\r\n|\n|\r|\Z)"),
}
_JSON_OPENING = re.compile(r'\s*+(?=\{\s*+"[^"\r\n]++"\s*+:)')
_LINE_END = re.compile(r"[ \t]*(?:\r\n|\n|\r|\Z)")
_BARE_LINE = re.compile(r"(?:([\w-]+):|[ ]{4})([^\r\n]*)(?:\r\n|\n|\r)")
_IF_A_RULE = "If the text is meant to start with a horizontal rule, write the rule as ***."


class Document(NamedTuple):
    pairs: Pairs
    text: str
    # The whole file, if its front matter stands between no plain lines of --- or +++.
    unfenced: str = ""


def read_document(lines: Iterator[str], *, bare: bool = False) -> Document:
    """With `bare`, lines of “Name: value” at the very top are front matter too, as in MkDocs."""
    content = _whole_file(lines)
    if opening := _OPENING.match(content):
        return _fenced(content, opening)
    if opening := _JSON_OPENING.match(content):
        return _json(content, opening.end())
    return _bare(content) if bare else Document(Pairs(), content)


def _whole_file(lines: Iterator[str]) -> str:
    kept, length = [], 0
    for number, line in enumerate(lines, 1):
        length += len(line)
        if length > _MAX_FRONT_MATTER + MAX_STATEMENT_BYTES:
            raise Unreadable("The file is too large: an article's limit is 512 KiB. Split the article.")
        check_characters(line, number)
        kept.append(line)
    return "".join(kept)


def _fenced(content: str, opening: re.Match[str]) -> Document:
    fence, fence_line = opening[1], len(opening[0].splitlines())
    closing = _CLOSING[fence].search(content, opening.end())
    if not closing:
        raise Unreadable(f"The front matter is never closed by a line of {fence}. {_IF_A_RULE}", fence_line)
    source = content[opening.end() : closing.start()]
    # Docusaurus and Eleventy take a language after the opening line. YAML's syntax includes that of JSON.
    read = _toml_pairs if fence == "+++" or opening[2] == "toml" else _yaml_pairs
    try:
        return Document(read(source), content[closing.end() :], content if opening[2] else "")
    except Unreadable as error:
        raise Unreadable(f"The front matter {error.cause}", fence_line + error.line) from None


def _yaml_pairs(source: str) -> Pairs:
    pairs = read_yaml(source)
    if pairs is not None and not isinstance(pairs, Pairs):
        raise Unreadable(f"must be lines of “name: value”. {_IF_A_RULE}")
    return pairs or Pairs()


def _toml_pairs(source: str) -> Pairs:
    # tomllib needs time and memory in the square of a dotted name's length.
    if len(source) > 8192:
        raise Unreadable("is over the limit of 8 KiB for TOML. Write it as YAML.")
    try:
        return Pairs(tomllib.loads(source).items())
    except (ValueError, RecursionError):
        raise Unreadable("is not valid TOML.") from None


def _json(content: str, start: int) -> Document:
    decoder = json.JSONDecoder(object_pairs_hook=Pairs, parse_int=str, parse_float=str)
    try:
        pairs, end = decoder.raw_decode(content, start)
    except (ValueError, RecursionError) as error:
        raise Unreadable("The front matter is not valid JSON.", getattr(error, "lineno", 1)) from None
    line_end = _LINE_END.match(content, end)
    return Document(pairs, content[line_end.end() if line_end else end :], content)


def _bare(content: str) -> Document:
    pairs, end = Pairs(), 0
    while line := _BARE_LINE.match(content, end):
        pairs.append((line[1], line[2].strip()))
        end = line.end()
    # A page that opens with "Note: …" must not lose that line.
    if named(pairs).keys().isdisjoint(("title", "summary", "authors", "date", "template", "draft")):
        return Document(Pairs(), content)
    return Document(pairs, content[end:], content)
