"""What reading a source yields. A `place` is written `file:line`."""

from dataclasses import dataclass, field
from datetime import datetime

# In a row's scope, such as */billing: that segment of whichever space it is imported to.
ANY_SPACE = "*"


@dataclass(frozen=True, slots=True)
class Row:
    """An article. `fields` holds its other values, in the API's types but not yet validated."""

    place: str
    file: str
    key: str
    title: str
    text: str
    last_reviewed: datetime | None
    fields: dict[str, object]
    # What stands for a title that is not given: its question, or else its heading or its file's name.
    question: str = ""
    implied_title: str = ""
    # Its address on the web.
    url: str = ""
    modified_at: datetime | None = None
    expires_at: datetime | None = None
    # It was written for another tool, whose names may mean something else than ours.
    is_foreign: bool = False
    # Why a person must look at it, by the name of the value that says so.
    doubts: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # Keys that it may have had at an earlier import, or can take if another file has its own.
    other_keys: tuple[str, ...] = ()
    # The whole file, if its front matter is of a kind that version 0.1.0 stored as text.
    former_text: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is not meant to be an article. An unpublished page has the keys that it may be live under."""

    place: str
    why: str
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that may be an article but cannot be read as one.

    Its key has not left the source. With no key it could be any article, so no key is known to have left.
    """

    place: str
    cause: str
    key: str | None
    other_keys: tuple[str, ...] = ()


Item = Row | Skipped | Problem


class Unreadable(Exception):
    """Becomes a `Problem`. The cause never quotes free text, which has not been screened for credentials."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
