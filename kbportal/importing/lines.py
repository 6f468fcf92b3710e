"""Bytes to lines of text, a piece at a time, so that a file of any length can be read."""

import io
from collections.abc import Iterator
from typing import IO

import webencodings

from kbportal.importing.items import Unreadable

# Room for the longest article when JSON spells each of its bytes with six characters.
MAX_LINE = 4 * 1024 * 1024
_CHUNK = 256 * 1024


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Lines with their endings as saved. The file is UTF-8 unless a byte order mark says UTF-16.

    Bytes that are not UTF-8 become lone surrogates, so that only the rows that have them are refused.
    """
    pieces = iter(lambda: stream.read(_CHUNK), b"")
    unfinished, count = "", 0
    try:
        chunks, _ = webencodings.iter_decode(pieces, "utf-8", "surrogateescape")
        for chunk in chunks:
            *lines, unfinished = io.StringIO(unfinished + chunk, newline="").readlines()
            yield from lines
            count += len(lines)
            if len(unfinished) > MAX_LINE:
                raise Unreadable(
                    "This line is over 4 MiB long. The rest of the file was not read.", count + 1
                )
    except UnicodeDecodeError:
        raise Unreadable(
            "The UTF-16 text is damaged here or further on. Save it as UTF-8.", count + 1
        ) from None
    if unfinished:
        yield unfinished


def check_characters(text: str, line: int = 1) -> None:
    if "\0" in text:
        raise Unreadable(
            "There is a NUL character, which cannot be stored. Save the file as UTF-8 text.", line
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Unreadable(
            "Some characters are not UTF-8, and a guess at their encoding could change them. "
            "Save the file as UTF-8 (in Excel, “CSV UTF-8”).",
            line,
        ) from None
