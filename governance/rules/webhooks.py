"""What a receiver's reply means, and when a delivery is tried again."""

from datetime import timedelta
from typing import NamedTuple

# About three days in all, as the Standard Webhooks specification advises.
RETRY_PAUSES = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 300, 600, 840, 1200, 1440)]
OVERLOADED = (429, 502, 503, 504)
SHORTEST_PAUSE, LONGEST_PAUSE = 60, 3600


class Result(NamedTuple):
    """`text` is in our own words: a library's or a receiver's could repeat the secret address."""

    text: str
    status: int | None = None
    retry_after: int = 0

    @property
    def is_delivered(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def is_gone(self) -> bool:
        return self.status == 410

    @property
    def pause(self) -> timedelta | None:
        """How long to send this receiver nothing at all. One that only refuses a message still gets the others."""
        if self.status is not None and self.status not in OVERLOADED:
            return None
        return timedelta(seconds=min(max(self.retry_after, SHORTEST_PAUSE), LONGEST_PAUSE))
