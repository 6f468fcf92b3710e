"""Markdown for a reviewer: inert, and showing every word that an agent would read in the source."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from kbportal.pages.visible import MARKERS, Place, add_markers, markers_to_tags, visible

# Stands in for "&" while parsing, so that entities stay undecoded, as agents read them.
_AMPERSAND = "\ufdd4"
_WEB_ADDRESS = re.compile(rf"https?://[^\s{MARKERS}]+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_MARKUP = re.compile(r"[\n\[\]*_~`<>|\\!#+-]")
_MAX_MARKUP = 60_000
_MAX_BLOCK_COST = 200_000_000

_SANITISER = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "li", "mark", "ol", "p", "pre"}
    | {"s", "span", "strong", "table", "tbody", "td", "th", "thead", "tr", "ul"},
    attributes={"a": {"href"}, "li": {"value"}},
    allowed_classes={"span": {"fence-info", "image", "target", "unseen"}},
    url_schemes={"http", "https"},
    link_rel="noopener noreferrer nofollow",
)


class _Parser(MarkdownIt):
    """Leaves link targets as they were written; `_inline` decides which become links."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


# With HTML and link references off, tags, comments and reference definitions all read as ordinary text.
_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


def is_web_address(uri: str) -> bool:
    return _WEB_ADDRESS.fullmatch(add_markers(uri)) is not None


def render(text: str, places: Iterable[Place] = ()) -> SafeString:
    """Text that cannot be rendered quickly, or without losing a word, is shown as source."""
    places = list(places)
    source = add_markers(text, places).replace("&", _AMPERSAND).replace("\r\n", "\n")
    if not _too_intricate(source):
        html = "".join(_blocks(_PARSER.parse(source)))
        if not _loses_words(source, html):
            return mark_safe(_SANITISER.clean(markers_to_tags(html).replace(_AMPERSAND, "&amp;")))
    return format_html("<pre>{}</pre>", visible(text, places))


def _too_intricate(source: str) -> bool:
    """Parsing time grows with the markup, with a block's length times its markup, and with table cells."""
    markup = cost = 0
    for block in source.split("\n\n"):
        lines = block.split("\n")
        signs = len(_MARKUP.findall(block))
        markup += 2 + max(signs + 4 * block.count("["), len(lines) * max(line.count("|") for line in lines))
        cost += signs * len(block)
    return markup > _MAX_MARKUP or cost > _MAX_BLOCK_COST


def _loses_words(source: str, html: str) -> bool:
    """Markdown drops surplus table cells and whatever is nested too deeply."""
    shown = re.sub(r'<li value="(\d+)">|<[^>]*>|&[#\w]+;', r" \1 ", html)
    return bool(Counter(_WORD.findall(source)) - Counter(_WORD.findall(shown)))


def _blocks(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "inline":
            yield from _inline(token.children or [])
        elif token.type in ("fence", "code_block"):
            info = f'<span class="fence-info">{escape(token.info)}</span>' if token.info.strip() else ""
            yield f"<pre>{info}<code>{escape(token.content)}</code></pre>"
        elif token.type == "list_item_open" and token.info:
            yield f'<li value="{escape(token.info)}">'
        elif token.type.startswith("heading"):
            # The page's own headings come first in the outline.
            yield _tag(token, f"h{min(int(token.tag[1]) + 2, 6)}")
        elif not token.hidden:
            yield _tag(token, token.tag)


def _inline(tokens: list[Token]) -> Iterator[str]:
    link_endings = []
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrs["href"])
            target = "" if token.markup == "autolink" else _target(token, address)
            is_link = _WEB_ADDRESS.fullmatch(address)
            link_endings.append(f"</a>{target}" if is_link else target)
            yield f'<a href="{escape(address)}">' if is_link else ""
        elif token.type == "link_close":
            yield link_endings.pop()
        elif token.type == "image":
            target = _target(token, str(token.attrs["src"]))
            yield f'<span class="image">{escape(token.content)}{target}</span>'
        elif token.type == "code_inline":
            yield f"<code>{escape(token.content)}</code>"
        elif token.type == "softbreak":
            yield "\n"
        else:
            yield _tag(token, token.tag) if token.tag else escape(token.content)


def _target(token: Token, address: str) -> str:
    title = f' "{token.attrs["title"]}"' if token.attrs.get("title") else ""
    return f' <span class="target">{escape(address + title)}</span>'


def _tag(token: Token, name: str) -> str:
    return f"</{name}>" if token.nesting < 0 else f"<{name}>"
