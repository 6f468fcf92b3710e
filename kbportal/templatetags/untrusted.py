"""Filters for text that an agent or a file wrote. Each leaves it inert, with nothing hidden."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance.models import Claim
from kbportal.pages import diff, markdown
from kbportal.pages.visible import Place, visible

register = template.Library()

register.filter("visible", lambda text, places=(): visible(str(text), places))
register.filter("markdown", markdown.render)
register.filter("word_diff", diff.word_diff)


@register.filter
def places(claim: Claim, field: str) -> list[Place]:
    """Where screening marked one field of a claim."""
    return [(mark["start"], mark["end"]) for mark in claim.marks if mark["field"] == field]


@register.simple_tag
def marked(claim: Claim, field: str, part: int | str | None = None) -> SafeString:
    if part is None:
        return visible(getattr(claim, field), places(claim, field))
    return visible(getattr(claim, field)[part], places(claim, f"{field}.{part}"))


@register.simple_tag
def source(claim: Claim, position: int) -> SafeString:
    return ref(claim.refs[position], places(claim, f"refs.{position}"))


@register.simple_tag
def stated(claim: Claim, field: str) -> SafeString:
    if getattr(claim, field):
        return format_html('<span class="lines">{}</span>', marked(claim, field))
    return SafeString('<span class="muted">Not stated</span>')


@register.filter
def last_part(uri: str) -> str:
    return uri if uri.startswith("event:") else uri.rstrip("/").rpartition("/")[2] or uri


@register.filter
def ref(uri: str, marks: Iterable[Place] = ()) -> SafeString:
    if markdown.is_web_address(uri):
        return format_html('<a href="{}" rel="noopener noreferrer nofollow">{}</a>', uri, visible(uri, marks))
    return format_html("<code>{}</code>", visible(uri, marks))
