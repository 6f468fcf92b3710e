"""Whether a page's own values say that it is published, in the words of the usual tools and help desks."""

from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from kbportal.importing.items import Unreadable
from kbportal.importing.values import Named, as_date, listed, named, plain_name, says_no, says_yes, word

_HIDDEN_IF_TRUE = (
    "draft",
    "is_draft",
    "unlisted",
    "hidden",
    "unpublished",
    "private",
    "archived",
    "headless",
)
_HIDDEN_IF_FALSE = ("published", "publish", "dg-publish", "is_published")
# These hide a page in some tools, and in others only its menu entry or its buttons.
_DOUBTFUL_IF_TRUE = ("hide", "exclude", "disabled")
_DOUBTFUL_IF_FALSE = ("visible", "public", "share", "enabled", "active", "live")
_STATUSES = ("status", "state", "post_status")
_UNPUBLISHED = {
    *("draft", "wip", "workinprogress", "unpublished", "notpublished", "inreview", "pending", "scheduled"),
    *("future", "hidden", "private", "unlisted", "archived", "trash", "deleted"),
}
_DOUBTFUL_STATUSES = {"review", "needsreview", "underreview", "unreleased", "inactive", "obsolete", "retired"}
_STARTS = ("publishDate", "pubdate", "published")
_ENDS = ("expiryDate", "unpublishdate", "expires", "expires_at", "expiry", "expiration_date", "valid_until")
_MODIFIED = (
    "lastmod",
    "last_modified_at",
    "last_update",
    "last_updated",
    "modified",
    "updated",
    "updated_at",
)
_READERS = ("visibility", "access", "internal", "confidential", "password")
_EVERYONE = {"public", "all", "everyone", "anyone", "external", "visible"}


@dataclass
class Publication:
    why_not: str = ""
    expires_at: datetime | None = None
    modified_at: datetime | None = None
    doubts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def publication_of(values: Named, *, date_schedules: bool = False) -> Publication:
    """With `date_schedules`, a `date` in the future keeps a page unpublished, as in Hugo and Jekyll."""
    found = Publication(_marked_unpublished(values))
    now = timezone.now()
    dated = ("published_at", "date") if date_schedules else ("published_at",)
    starts = _dates(values, _STARTS, found) or _dates(values, dated, None)
    ends = _dates(values, _ENDS, found)
    if starts and max(starts) > now:
        found.why_not = found.why_not or f"It is not published until {max(starts).date()}."
    if ends:
        found.expires_at = min(ends)
        if found.expires_at <= now:
            found.why_not = found.why_not or f"It expired on {found.expires_at.date()}."
    for name in _READERS:
        if name in values and not says_no(values[name]) and not is_everyone(values[name]):
            found.doubts[name] = restricts(name)
    if plain_name(values.get("status")) == "internal":
        found.doubts["status"] = restricts("status")
    found.doubts |= {name: f"Its “{name}” may mean that it is not published." for name in _doubtful(values)}
    _read_age(values, now, found)
    return found


def is_everyone(value: object) -> bool:
    return any(plain_name(each) in _EVERYONE for each in listed(value))


def restricts(name: str) -> str:
    return f"Its “{name}” may be meant to limit who reads it."


def _marked_unpublished(values: Named) -> str:
    for name in _HIDDEN_IF_TRUE:
        if says_yes(values.get(plain_name(name))):
            return "It is a draft." if name == "draft" else f"It is marked “{name}”."
    for name in _HIDDEN_IF_FALSE:
        if says_no(values.get(plain_name(name))):
            return f"It is marked “{name}: false”."
    for name in _STATUSES:
        for status in map(plain_name, listed(values.get(plain_name(name)))):
            if status in _UNPUBLISHED:
                return f"Its “{name}” is {status}."
    render = named(values.get("build", values.get("_build"))).get("render")
    if says_no(render) or word(render) in ("never", "link"):
        return "Its build options say that it is not rendered."
    return ""


def _doubtful(values: Named) -> list[str]:
    return [
        *(name for name in _DOUBTFUL_IF_TRUE if says_yes(values.get(name))),
        *(name for name in _DOUBTFUL_IF_FALSE if says_no(values.get(name, values.get(f"is{name}")))),
        *(name for name in ("status", "state") if plain_name(values.get(name)) in _DOUBTFUL_STATUSES),
    ]


def _dates(values: Named, names: tuple[str, ...], found: Publication | None) -> list[datetime]:
    """One that cannot be read is a doubt on `found`, as it may be what keeps the page unpublished."""
    dates = []
    for name in names:
        value = values.get(plain_name(name))
        if value is None or says_yes(value) or says_no(value) or plain_name(value) in ("never", "published"):
            continue
        try:
            dates.append(as_date(value))
        except Unreadable as error:
            if found:
                found.doubts[name] = f"Its “{name}” {error.cause}"
    return dates


def _read_age(values: Named, now: datetime, found: Publication) -> None:
    if "lastreviewed" in values:
        return
    for name in _MODIFIED:
        if (value := values.get(plain_name(name))) is None:
            continue
        try:
            found.modified_at = min(as_date(named(value).get("date", value)), now)
            return
        except Unreadable as error:
            found.notes.append(f"“{name}” was not used: it {error.cause}")
    # It tells when a page was first written, and a page may have been edited at any time since.
    if "date" in values:
        found.notes.append("“date” was not used. Give “last_reviewed” or “lastmod” to show its age.")
