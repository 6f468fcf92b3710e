"""How often a person may be mailed, and what a mail may quote."""

from datetime import datetime, timedelta

from governance.rules.content import WHOLE_SCOPE

FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=4)


def next_request_mail(last_sent: datetime, sent_that_day: int) -> datetime:
    """The pause doubles through the day, so a lone request goes at once and a flood makes a dozen mails."""
    return last_sent + min(FIRST_PAUSE * (1 << (sent_that_day - 1)), LONGEST_PAUSE)


def may_be_quoted(sensitivity: str, audience: str, *, is_marked: bool) -> bool:
    """Mail leaves the installation, and no redaction can reach it afterwards."""
    return sensitivity == "normal" and audience in WHOLE_SCOPE and not is_marked
