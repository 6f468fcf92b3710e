"""What reading a source yields. A `place` is written `file:line`."""

from dataclasses import dataclass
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


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is not meant to be an article, such as a draft."""

    place: str
    why: str


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that may be an article but cannot be read as one.

    Its key has not left the source. With no key it could be any article, so no key is known to have left.
    """

    place: str
    cause: str
    key: str | None


Item = Row | Skipped | Problem


class Unreadable(Exception):
    """Becomes a `Problem`. The cause never quotes free text, which has not been screened for credentials."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
