"""What the mails say. They are plain text, and no header holds anything that a claim said."""

import re
from typing import Any, NamedTuple

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse

from governance.models import Claim, Event
from governance.queries import workload
from governance.queries.mail import is_quotable, open_requests
from governance.rules.access import Caller
from governance.rules.history import Action
from kbportal.pages.visible import NAME_END, NAME_START, add_markers
from kbportal.pages.vocabulary import CATEGORIES
from kbportal.templatetags.words import capped, counted

MAX_REQUESTS_LISTED = 10
MAX_QUOTED_CHARACTERS = 400
NOT_QUOTED = "(Confidential: open it to read it.)"
_LINK_SIGN = re.compile(r":(?=//)|(?<=\bwww)\.", re.IGNORECASE)


class Message(NamedTuple):
    subject: str
    body: str


def requests(caller: Caller, through: int) -> Message | None:
    waiting = open_requests(caller, through)
    first = list(waiting[:MAX_REQUESTS_LISTED])
    if not first:
        return None
    total = waiting.count()
    subject = _asks(first[0]) if total == 1 else f"{counted(total, 'request')} for you"
    items = [_request(event) for event in first]
    return _message(subject, "mail/requests.txt", caller, requests=items, more=total - len(first))


def digest(caller: Caller) -> Message | None:
    reviewed = [name for name, held in caller.memberships.items() if held.at_least("reviewer")]
    work = {name: workload.today(caller, name) for name in reviewed}
    total = sum(category.count for today in work.values() for category in today.categories)
    if not total:
        return None
    spaces = [
        {
            "name": name,
            "url": page_url("today", name),
            "waiting_since": today.waiting_since,
            "categories": [
                {
                    "heading": CATEGORIES[category.lane].heading,
                    "count": category.count,
                    "claims": map(quoted_claim, category.first),
                }
                for category in today.categories
            ],
        }
        for name, today in work.items()
        if today.categories
    ]
    subject = f"{capped(total)} {'item waits' if total == 1 else 'items wait'} for your review"
    return _message(subject, "mail/digest.txt", caller, spaces=spaces)


def _message(subject: str, template: str, caller: Caller, **context: Any) -> Message:
    context |= {"name": caller.name, "home_url": page_url("home"), "account_url": page_url("account")}
    return Message(f"[kbportal] {subject}", render_to_string(template, context))


def page_url(page: str, *args: str) -> str:
    return settings.BASE_URL + reverse(page, args=args)


def _asks(event: Event) -> str:
    what = "has a question for you" if event.action == Action.ASKED else "asks for your review"
    return f"{event.actor.name if event.actor else 'Someone'} {what} in {event.space.name}"


def _request(event: Event) -> dict[str, str]:
    assert event.claim is not None
    question = _quoted(event.basis) if event.basis and is_quotable(event.claim) else ""
    return {"asks": _asks(event), "question": question, **quoted_claim(event.claim)}


def quoted_claim(claim: Claim) -> dict[str, str]:
    text = _quoted(claim.headline) if is_quotable(claim) else NOT_QUOTED
    return {"text": text, "url": page_url("claim", claim.digest)}


def _quoted(text: str) -> str:
    """One line, with unseen characters named, and addresses broken so that only the portal's own are links."""
    named = add_markers(text[:MAX_QUOTED_CHARACTERS]) + ("…" if len(text) > MAX_QUOTED_CHARACTERS else "")
    line = " ".join(named.replace(NAME_START, "[").replace(NAME_END, "]").split())
    return "“" + _LINK_SIGN.sub(r"[\g<0>]", line) + "”"
