"""The name of a file that was sent without one, which says how it is read."""

import re
from itertools import islice

from governance.errors import Invalid
from kbportal.importing.archives import is_archive
from kbportal.importing.items import Row
from kbportal.importing.reading import SUFFIXES, read_upload

_SUFFIX_OF = {
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    **dict.fromkeys(["application/jsonl", "application/x-ndjson", "application/x-jsonlines"], ".jsonl"),
}
# JSON, or the error page that a failed download left in place of the file.
_NOT_PROSE = (b"{", b"[", b"<!doctype", b"<html", b"<?xml")
_SAMPLE_BYTES = 1024 * 1024


def file_name_for(content: bytes, media_type: str, source: str) -> str:
    if is_archive(content):
        return source
    if media_type.startswith("multipart/") or media_type.endswith(("zip", "tar")):
        raise Invalid(
            "The body is neither a zip nor a tar.gz. Send it bare, as with curl --data-binary @FILE."
        )
    if source.lower().endswith(SUFFIXES):
        return source
    return source + (_SUFFIX_OF.get(media_type) or _suffix_that_reads(content[:_SAMPLE_BYTES]))


def _suffix_that_reads(sample: bytes) -> str:
    """Any text reads as Markdown, so a damaged table must not be taken for it."""
    first_line = sample.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0]
    if first_line.startswith((b"---", b"+++")):
        return ".md"
    table = next((suffix for suffix in (".jsonl", ".csv") if _has_rows(suffix, sample)), None)
    if first_line.startswith(b"# "):
        # Above a table, it could be a heading or an export's comment.
        if not table:
            return ".md"
    elif table:
        return table
    elif not first_line.lower().startswith(_NOT_PROSE) and not re.search(rb"[,;|\t\0]\S", first_line):
        return ".md"
    raise Invalid(
        "The body's format cannot be told. Name it in filename, such as faq.csv, or in Content-Type."
    )


def _has_rows(suffix: str, sample: bytes) -> bool:
    return any(isinstance(item, Row) for item in islice(read_upload(f"a{suffix}", sample), 20))
