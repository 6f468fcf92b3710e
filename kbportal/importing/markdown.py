"""A Markdown file as an article, read by the rules of the site that it belongs to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from kbportal.importing.fields import known_values
from kbportal.importing.front_matter import Document, read_document
from kbportal.importing.items import Item, Problem, Row, Skipped, Unreadable
from kbportal.importing.page_status import publication_of
from kbportal.importing.records import build_item
from kbportal.importing.sites.site import Site
from kbportal.importing.titles import heading_of, title_from_name
from kbportal.importing.values import named, word

SUFFIXES = (".md", ".mdx", ".markdown", ".mdown", ".mkdn", ".mkd")
_HIDING_MOVES = (("_drafts/", ""), ("_drafts/", "_posts/"), ("_", ""))


def read_markdown(file: str, lines: Iterator[str], site: Site, url_prefix: str) -> Item:
    """`file` is also the article's id, unless the front matter gives one."""
    path, place = site.tree.base / file, f"{file}:1"
    try:
        document = read_document(lines, bare=site.has_bare_front_matter)
        given = {"id": file, **known_values(document.pairs)}
    except Unreadable:
        if why := site.leaves_out(path, {}):
            return Skipped(place, why, (file, *_before_hiding(file)))
        raise
    values = site.defaults(path) | named(document.pairs)
    other_keys = _other_keys(file, word(given["id"]), document)
    state = publication_of(values, date_schedules=site.date_schedules)
    if why := site.leaves_out(path, values):
        state.why_not = why
        other_keys += _before_hiding(file)
    # A collection of questions often keeps each answer in the front matter.
    given["text"] = document.text if document.text.strip() else word(values.get("answer"))
    if not given["text"] and not state.why_not:
        return Skipped(place, "It has front matter but no text." if document.pairs else "It is empty.")
    if doubt := site.doubt(path, values):
        state.doubts["path"] = doubt
    match build_item(file, 1, given, values, state, is_foreign=True):
        case Skipped() as skipped:
            return replace(skipped, keys=(*skipped.keys, *other_keys))
        case Problem() as problem:
            return replace(problem, other_keys=other_keys)
        case Row() as row:
            is_titled = row.title or row.question
            return replace(
                row,
                implied_title="" if is_titled else heading_of(row.text) or title_from_name(file),
                url=site.url(url_prefix, path, values) if url_prefix else "",
                other_keys=other_keys,
                former_text=document.unfenced,
            )


def _before_hiding(file: str) -> tuple[str, ...]:
    """Where a page stood, if it was taken down by a move to `_drafts` or by a “_” before a name."""
    return tuple(re.sub(rf"(?<![^/]){mark}", former, file) for mark, former in _HIDING_MOVES)


def _other_keys(file: str, key: str, document: Document) -> tuple[str, ...]:
    path = PurePosixPath(file)
    if key == file:
        return tuple(str(path.with_suffix(suffix)) for suffix in SUFFIXES if suffix != path.suffix)
    # In Docusaurus an id need only be unique in its folder.
    in_folder = f"{path.parent}/{key}" if path.parent.name else key
    return (in_folder, file) if document.unfenced else (in_folder,)
