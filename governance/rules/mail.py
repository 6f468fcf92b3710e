"""How often a person may be mailed."""

from datetime import datetime, timedelta

FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=4)


def next_request_mail(last_sent: datetime, sent_that_day: int) -> datetime:
    """The pause doubles through the day, so a lone request goes at once and a flood makes a dozen mails."""
    return last_sent + min(FIRST_PAUSE * (1 << (sent_that_day - 1)), LONGEST_PAUSE)
