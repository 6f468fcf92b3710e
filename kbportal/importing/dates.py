"""Dates as people write them. One that can be read in two ways is refused."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

from kbportal.importing.items import Unreadable

_MONTHS = parser.parserinfo()
_ADVICE = "Write it as year-month-day, like 2026-05-24."


@lru_cache(maxsize=4096)
def read_date(written: str) -> datetime:
    """The moment in UTC, which is also the zone of one that names none."""
    try:
        moment = _only_reading(written)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise Unreadable(f"is not a date. {_ADVICE}") from None


def _only_reading(written: str) -> datetime:
    # dateutil takes "GMT+2" in the POSIX sense, as two hours behind. People mean two ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", written)
    year_leads = bool(re.match(r"\d{4}(?!\d)|\d{8}", text))
    all_numbers = not any(map(_MONTHS.month, re.findall("[A-Za-z]+", text)))

    def reading(*, dayfirst: bool = False, yearfirst: bool = False, gaps: int = 1) -> datetime:
        default = datetime(2000 + gaps, gaps, gaps)  # noqa: DTZ001 (it supplies missing parts, not a zone)
        return parser.parse(text, default=default, dayfirst=dayfirst, yearfirst=yearfirst, tzinfos=_zone)

    moment = reading()
    if moment != reading(gaps=3):
        raise Unreadable(f"needs a day, a month and a year. {_ADVICE}")
    if all_numbers and not year_leads:
        for other in (reading(dayfirst=True), reading(yearfirst=True)):
            if other != moment:
                meanings = " or ".join(f"{each.day} {each:%B %Y}" for each in (moment, other))
                raise Unreadable(f"is “{written}”, which could mean {meanings}. {_ADVICE}")
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise Unreadable(
            "names a time zone by letters, which several zones may share. Use an offset like +01:00."
        )
    return offset
