"""Takes a mail apart: plain text from HTML, and what each sender wrote from what they quoted."""

from collections.abc import Iterator
from typing import NamedTuple

import lxml.etree
import lxml.html
import quotequail
import regex
from lxml.html.defs import block_tags

MAX_HTML_CHARACTERS = 512 * 1024
MAX_TEXT_CHARACTERS = 32 * 1024
MAX_LINES = 300
MAX_NESTED_MAILS = 4

# A question may name a tag, so it takes a closed one, or a break between two lines, to make a text HTML.
_HTML = regex.compile(
    r"<!doctype html|<(?:html|body)[\s>]\s*<|\A\s*<(?:html|body|div|p|table)[\s>]"
    r"|</(?:html|body|div|p|span|td|li|font|blockquote|a|b|i|em|strong|h\d)>|\S<br ?/?>",
    regex.IGNORECASE,
)
_UNSEEN = (
    "//head | //style | //script | //title | //template"
    " | //body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]"
)
_QUOTED_LINE = regex.compile(r"^[ \t]*>.*\n?", regex.MULTILINE)
_QUOTE_MARK = regex.compile(r"^[ \t]*> ?", regex.MULTILINE)
# The library's patterns take quadratic time on a long line.
_LONG_LINE = regex.compile(r"\G(.{900}\S{0,100}+) ?")
# Ways to open a quotation that the library does not know, each put into the form that it does.
_OTHER_OPENINGS = regex.compile(
    r"""^[ \t]*+(?:
        [^\n]{0,200}+(?<=(?:(?<!\bI\ )\bwrote|\bscritto|\bécrit|\bпишет|\bнаписала?|写道|@[\w.-]{1,80}>)\ ?[:：]\ ?)
            (?<!^On\ .*|^\S*>\ wrote:)$
      | -{2,20}+\ ?(?:исходное|原始)[^\n]{0,40}--\ ?$
      | (?:От|发件人)\ ?[:：][^\n]{1,200}(?:\n[\w ]{1,12}[:：][^\n]{0,300}){2,6}
    )""",
    regex.MULTILINE | regex.VERBOSE,
)
_FORWARD_MARK = regex.compile(
    r"^\W*(?:begin )?forwarded message|^subject: *fwd?:|weitergeleitet|transféré|reenviado|пересылаемое",
    regex.MULTILINE | regex.IGNORECASE,
)


class Part(NamedTuple):
    text: str
    forwarded: bool
    """Whether it was passed on to us, and not quoted back at us."""


def plain_text(message: str) -> str:
    if _HTML.search(message, endpos=MAX_HTML_CHARACTERS):
        message = _from_html(message[:MAX_HTML_CHARACTERS])
    return message[:MAX_TEXT_CHARACTERS].replace("\r\n", "\n").strip()


def _from_html(html: str) -> str:
    # Wrapped, because the parser refuses a document with nothing in it.
    data = f"<html><body>{html}".encode(errors="replace").replace(b"\0", b" ")
    root = lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding="utf-8", remove_comments=True))
    for element in root.xpath(_UNSEEN):
        element.drop_tree()
    pieces: list[str] = []
    # For each element that is open, where its text starts in `pieces`.
    starts: list[int] = []
    for event, element in lxml.etree.iterwalk(root, events=("start", "end")):
        if event == "end" and element.tag == "blockquote":
            pieces[starts[-1] :] = ["\n> " + "".join(pieces[starts[-1] :]).strip().replace("\n", "\n> ")]
        if element.tag in block_tags and not (pieces and pieces[-1].endswith("\n")):
            pieces.append("\n")
        if event == "start":
            starts.append(len(pieces))
        else:
            starts.pop()
            pieces += ["\n"] if element.tag in ("br", "p") else []
        if text := element.text if event == "start" else element.tail:
            spaced = text if element.tag == "pre" else regex.sub(r"\s+", " ", text)
            pieces += [spaced] if spaced != " " or (pieces and not pieces[-1].endswith("\n")) else []
    return "\n".join(line.strip() for line in "".join(pieces)[: 2 * MAX_TEXT_CHARACTERS].split("\n"))


def parts(text: str) -> Iterator[Part]:
    """What each sender wrote, newest first."""
    if "\n" in text:
        lines = [
            _LONG_LINE.sub("\\1\n", line) if line[900:] else line for line in text.split("\n")[:MAX_LINES]
        ]
        text = _OTHER_OPENINGS.sub("On a day, somebody wrote:", "\n".join(lines))
    forwarded = False
    for _ in range(MAX_NESTED_MAILS):
        found = quotequail.unwrap(text) if "\n" in text else None
        own = f"{found.get('text_top', '')}\n\n{found.get('text_bottom', '')}" if found else text
        yield Part(_QUOTED_LINE.sub("", own).strip(), forwarded)
        forwarded = bool(found and found["type"] == "forward" and _FORWARD_MARK.search(text))
        quoted = _QUOTE_MARK.sub("", "".join(_QUOTED_LINE.findall(own)))
        if not (text := f"{found.get('text', '') if found else ''}\n{quoted}".strip()):
            return
