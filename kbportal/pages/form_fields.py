"""Form fields that several screens share."""

from typing import Any

from django import forms

from governance.errors import Invalid
from governance.rules.fields import Scope
from kbportal.pages.context import PageContext
from kbportal.pages.refusals import SEGMENT_HELP


def segment_field(help_text: str = "Blank for the whole space.") -> forms.CharField:
    return forms.CharField(label="Segment", required=False, help_text=help_text)


def text_field(label: str, rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, widget=forms.Textarea({"rows": rows}), **options)


def scope_in(ctx: PageContext, segment: str) -> Scope:
    try:
        return Scope.parse(str(Scope(ctx.space.space, segment.strip())))
    except Invalid:
        raise Invalid.about("segment", SEGMENT_HELP) from None


def comma_separated(text: str) -> list[str]:
    """What was typed with commas or on separate lines."""
    return [part.strip() for line in text.splitlines() for part in line.split(",") if part.strip()]


def sent_for(ctx: PageContext, operation: str) -> Any:
    """The posted data if this is the form that was sent, of the several on a page."""
    return ctx.posted if ctx.posted and ctx.posted.get("do") == operation else None
