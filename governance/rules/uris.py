"""When two URIs name the same source: RFC 3986's normal form, with every way of escaping a name made equal."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from governance.rules.history import text_digest
from governance.rules.unicode_forms import normalised

PARTS = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)(.*)", re.S)
# Unescaped, these would be read as the end of a name.
ESCAPED_DELIMITER = re.compile("%(2f|3f|23)", re.I)
DEFAULT_PORTS = {"http:": ":80", "https:": ":443"}


def normal_form(uri: str) -> str:
    parts = PARTS.fullmatch(uri.strip())
    assert parts
    scheme, authority, path, rest = (part or "" for part in parts.groups())
    scheme, path = scheme.lower(), _unescaped(path)
    if authority:
        user, at, host = authority.rpartition("@")
        authority = user + at + host.lower().removesuffix(DEFAULT_PORTS.get(scheme, ":"))
        path = path or "/"
    if {".", ".."} & set(path.split("/")):
        path = posixpath.normpath(path) + ("/" if path.endswith("/") else "")
    return scheme + authority + path + _unescaped(rest)


def _unescaped(text: str) -> str:
    protected = ESCAPED_DELIMITER.sub(lambda found: f"%25{found[1].upper()}", text)
    return normalised("NFD", unquote(protected, errors="backslashreplace"))


def source_of(uri: str) -> str:
    """A digest, as a URI can be too long for an index."""
    return text_digest(normal_form(uri))


def sources_under(refs: Iterable[str]) -> list[str]:
    """The sources whose change bears on these refs. One that points into a page also rests on the page."""
    forms = [form for normal in map(normal_form, refs) for form in (normal, normal.partition("#")[0])]
    return [text_digest(form) for form in dict.fromkeys(forms) if form]
