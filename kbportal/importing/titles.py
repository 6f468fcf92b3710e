"""The title of a page that gives none."""

import re
from pathlib import PurePosixPath

from markdown_it import MarkdownIt

_INLINE = MarkdownIt("commonmark")
_SEARCHED = 8192
_NOT_TEXT = re.compile(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)|%%.*?%%|\{/\*.*?(?:\*/\}|\Z)", re.S | re.M
)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(\S.*)|^(\S.*)\n {0,3}=+[ \t]*$", re.MULTILINE)
_ANCHOR = re.compile(r"\\?\{:? ?#[^{}]*\}$| #+$")
# Neither a date nor a version: 01-intro has a number for its order, but 2026-05-news and 3.2-notes have not.
_ORDER = re.compile(r"\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
POST_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)-(?=.)")
_EXPORTED = re.compile(r"\+[0-9a-f]{16}$")
INDEXES = ("index", "_index", "readme")


def heading_of(text: str) -> str:
    """The first heading, without its markup, if it is of the top level."""
    found = _HEADING.search(_NOT_TEXT.sub("", re.sub(r"\r\n?", "\n", text[:_SEARCHED])))
    if not found or found[1] not in ("#", None):
        return ""
    written = _ANCHOR.sub("", (found[2] or found[3]).strip()[:500])
    tokens = _INLINE.parseInline(written)[0].children or []
    return " ".join("".join(t.content for t in tokens if t.type in ("text", "code_inline")).split())


def title_from_name(file: str) -> str:
    path = PurePosixPath(file)
    name = path.parent.name if path.stem.lower() in INDEXES else path.stem
    if _EXPORTED.search(name):
        return ""
    dated = POST_DATE.match(name)
    name = name[dated.end() :] if dated else without_order(name)
    words = " ".join((name if " " in name else re.sub("[-_]", " ", name)).split())
    return words.capitalize() if words.islower() else words


def without_order(name: str) -> str:
    found = _ORDER.match(name)
    return name[found.end() :] if found else name
