"""What a delivery says, in either format."""

from html import escape
from typing import Any

from django.conf import settings

from governance.models import Delivery, Event, Webhook
from governance.queries.history import events
from governance.queries.webhooks import still_news
from kbportal.mail.messages import page_url, quoted_claim
from kbportal.templatetags.words import capped

MAX_LISTED = 3
# The page that lists each kind of news, and the words for one and for several.
HEADINGS = {
    "withheld": ("today", "article is withheld from customers", "articles are withheld from customers"),
    "disputed": ("disputes", "claim is newly disputed", "claims are newly disputed"),
    "proposed": ("queue", "new proposal waits for review", "new proposals wait for review"),
}


def payload(webhook: Webhook, delivery: Delivery) -> dict[str, Any] | None:
    """None if all its news has been dealt with since."""
    space = webhook.space.name
    if delivery.event_id:
        return _event(events().get(id=delivery.event_id))
    if delivery.news:
        return _news(space, delivery)
    if webhook.format == Webhook.Format.SLACK:
        return {"text": _link(page_url("today", space), f"A test from kbportal, for {space}")}
    return {"type": "webhook.test", "timestamp": delivery.created_at, "data": {"space": space}}


def _event(event: Event) -> dict[str, Any]:
    space, claim, episode = event.space.name, event.claim, event.episode
    return {
        "type": f"{'claim' if claim else 'episode' if episode else 'space'}.{event.action}",
        "timestamp": event.at,
        "data": {
            "id": event.number,
            "space": space,
            "claim_id": claim.digest if claim else None,
            "episode_id": episode.uid if episode else None,
            "url": page_url("claim", claim.digest) if claim else page_url("history", space),
            "event_url": f"{settings.BASE_URL}/api/v1/events?scope={space}&after={event.number - 1}&limit=1",
        },
    }


def _news(space: str, delivery: Delivery) -> dict[str, Any] | None:
    """A claim's words go only in `plain_text`, where nothing is a mention, a link or formatting."""
    headings: list[str] = []
    blocks: list[dict[str, Any]] = []
    for kind, (page, one, several) in HEADINGS.items():
        claims = still_news(delivery, kind)
        if not (count := claims.count()):
            continue
        headings.append(
            _link(page_url(page, space), f"{space}: {capped(count)} {one if count == 1 else several}")
        )
        blocks.append({"type": "section", "text": _markup(headings[-1])})
        for each in map(quoted_claim, claims[:MAX_LISTED]):
            words = {"type": "plain_text", "text": escape(each["text"], quote=False), "emoji": False}
            blocks.append({"type": "context", "elements": [words, _markup(_link(each["url"], "Open"))]})
    return {"text": "\n".join(headings), "blocks": blocks, "unfurl_links": False} if blocks else None


def _markup(text: str) -> dict[str, Any]:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _link(url: str, label: str) -> str:
    return f"<{url}|{escape(label, quote=False)}>"
