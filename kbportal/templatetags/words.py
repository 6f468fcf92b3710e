"""Plain words for times, counts and stored names."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance.models import Actor, Claim, Event
from governance.queries.workload import COUNT_CAP
from governance.rules.history import Action
from governance.rules.states import State
from kbportal.pages import vocabulary

register = template.Library()

# Each unit is used from its threshold on, so that 45 days reads as days and not as "1 month".
_UNITS = (
    ("year", timedelta(days=365), 2),
    ("month", timedelta(days=30.4), 2),
    ("day", timedelta(days=1), 1),
    ("hour", timedelta(hours=1), 1),
    ("minute", timedelta(minutes=1), 1),
)


@register.filter
def duration(span: timedelta) -> str:
    for unit, length, threshold in _UNITS:
        # The slack makes a week from a moment ago read as 7 days, and a day as 1 day.
        if abs(span) / length >= threshold - 0.01:
            return counted(max(1, round(abs(span) / length)), unit)
    return "under a minute"


@register.filter
def age(moment: datetime) -> str:
    return duration(timezone.now() - moment)


def ago(moment: datetime) -> str:
    span = timezone.now() - moment
    if abs(span) < timedelta(minutes=1):
        return "just now"
    return f"{duration(span)} ago" if span > timedelta() else f"in {duration(span)}"


@register.filter
def when(moment: datetime) -> SafeString:
    exact = f"{moment.day} {moment:%B %Y, %H:%M %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, ago(moment))


@register.filter
def day(stored: str) -> str:
    moment = datetime.fromisoformat(stored)
    return f"{moment.day} {moment:%B %Y}"


@register.filter
def capped(count: int) -> str:
    """For a count that stopped at the cap."""
    return f"{COUNT_CAP:,}+" if count > COUNT_CAP else f"{count:,}"


@register.filter
def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@register.filter
def listed(names: Iterable[str]) -> str:
    *others, last = list(names) or ["nobody"]
    return f"{', '.join(others)} and {last}" if others else last


@register.filter
def proposer(actor: Actor) -> str:
    return "Imported" if actor.kind == Actor.Kind.IMPORTER else actor.name


@register.filter
def doer(event: Event) -> str:
    if not event.actor:
        return "The operator" if event.via == "command" else "kbportal"
    return "An import" if event.actor.kind == Actor.Kind.IMPORTER else event.actor.name


@register.filter
def observed(claim: Claim) -> SafeString:
    return format_html("{} {}", "imported" if claim.is_undated else "seen true", when(claim.observed_at))


@register.filter
def reviewed(claim: Claim) -> SafeString:
    """Only an imported file can give a review date from before the claim existed."""
    assert claim.last_reviewed
    source = ", says its file" if claim.last_reviewed < claim.created_at else ""
    return format_html("{}{}", when(claim.last_reviewed), source)


@register.filter
def why_queued(reason: tuple[str, str]) -> str:
    return vocabulary.why_queued(*reason)


@register.filter
def state_word(state: State) -> str:
    return vocabulary.STATES[state][0]


@register.filter
def word_in(value: str, table: str) -> str:
    """The words for a stored value, from the table of that name in `vocabulary`."""
    return str(getattr(vocabulary, table).get(value, value))


@register.filter
def tone_of(action: Action) -> str:
    return vocabulary.ACTION_TONES.get(action, "")
