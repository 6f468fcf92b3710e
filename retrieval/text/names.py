"""The names that a claim goes by."""

import regex

from governance.rules.unicode_forms import normalised

MAX_NAME_CHARACTERS = 200

_NOT_SPELLING = regex.compile(r"[^\p{L}\p{M}\p{N}+#]+|(?<!\p{L})#")
_FILE_ENDING = regex.compile(r"\.(?:mdx?|markdown|txt|html?)$", regex.IGNORECASE)
_OPENING_HEADING = regex.compile(r"[\s-]*#[ \t]+([^\n<{]+)")


def spelling(name: str) -> str:
    """The same for DiskFull, disk_full and "Disk full"."""
    return _NOT_SPELLING.sub("", normalised("NFKC", name).casefold())


def name_term(name: str) -> str:
    """A term that no word has."""
    return f"@{spelling(name)}"


def file_names(key: str) -> tuple[str, str]:
    """A key without its file ending, and its last part."""
    path = _FILE_ENDING.sub("", key)
    return path, path.rpartition("/")[2]


def name_terms(key: str, title: str, text: str) -> list[str]:
    """For the index: a claim's key, the file name in it, its title and the heading that it opens with."""
    heading = _OPENING_HEADING.match(text, endpos=2 * MAX_NAME_CHARACTERS)
    names = (*file_names(key), title, heading[1] if heading else "")
    return sorted({name_term(name) for name in names if len(name) <= MAX_NAME_CHARACTERS} - {name_term("")})
