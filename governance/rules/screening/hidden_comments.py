"""Comments in an imported page: its own site hides them, but an answer would quote them."""

import re
from collections.abc import Iterator

from governance.rules.screening.signs import Mark

KIND = "a comment that its site hides"
_OPENING = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+(?![^\n\r]*`)|~{3,}+)
    | (?<!`)(?P<code>`{1,2}+)(?!`)[^\n\r]{1,500}?(?P=code)
    | (?P<html><!--) | (?P<obsidian>%%) | (?P<mdx>\{[ ]?/\*)
    | (?P<liquid>\{%-?[ ]*+comment[ ]*+-?%\}) | (?P<kramdown>\{::comment\}) | (?P<hugo>\{\{[<%][ ]*+comment\b)
    | ^(?P<link>\[(?://|comment)\]:[ ]*+(?:\#|<>))""",
    re.MULTILINE | re.VERBOSE,
)
_CLOSING = {
    "html": re.compile("-->"),
    "obsidian": re.compile("%%"),
    "mdx": re.compile(r"\*/ ?\}"),
    "liquid": re.compile(r"endcomment *+-?%\}"),
    "kramdown": re.compile(r"\{:/(?:comment)?\}"),
    "hugo": re.compile(r"/ ?comment *+[>%]\}\}"),
    "link": re.compile(r"(?=[\r\n])"),
}
# Orders to a tool, which say nothing to a reader.
_DIRECTIVE = re.compile(
    r"""[\s/]*+(?:more|truncate|excerpt|/?toc(?:stop)?|omit[ ](?:in|from)[ ]toc|prettier-ignore(?:-start|-end)?
    |markdownlint-[a-z-]++(?:[ ]++(?:MD\d++|[a-z]++(?:-[a-z0-9]++)++))*+|vale[ ](?:on|off|\S++[ ]=[ ](?:yes|no))
    |(?:cspell|textlint|eslint)[:-][a-z-]++|wp:[a-z/-]++(?:[ ]\{[^\n]{0,300}\})?|\#[\w-]++)?[\s/]*+""",
    re.IGNORECASE | re.VERBOSE,
)


def comments(text: str) -> Iterator[Mark]:
    """Those outside code. One that is never closed hides the rest of the page."""
    at = 0
    while opening := _OPENING.search(text, at):
        at = opening.end()
        if opening["code"]:
            continue
        closer = re.compile(opening["fence"][:64] + "[`~]*") if opening["fence"] else None
        closing = (closer or _CLOSING[opening.lastgroup or ""]).search(text, at)
        # A lone %% in the middle of a word, as in a format string, opens nothing.
        if not closing and opening["obsidian"] and text[opening.start() - 1 : opening.start()].strip():
            continue
        end, at = closing.span() if closing else (len(text), len(text))
        if not opening["fence"] and not _DIRECTIVE.fullmatch(text, opening.end(), end):
            yield Mark(KIND, opening.start(), at)
