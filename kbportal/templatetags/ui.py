"""The components that take arguments. The rest are plain classes; docs/pages.md lists both."""

from collections.abc import Mapping
from typing import Any

from django import forms, template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance.models import Claim
from governance.rules.states import ClosedAs, State
from kbportal.pages import navigation
from kbportal.pages.vocabulary import STATES

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def state_badge(state: State | ClosedAs) -> SafeString:
    if isinstance(state, ClosedAs):
        state, word, meaning = State.SUPERSEDED, "Edited", "A reviewer approved their own wording of it"
    else:
        word, meaning = STATES[state]
    badge = '<span class="badge tone-{}" title="{}"><span class="dot"></span>{}</span>'
    return format_html(badge, state, meaning, word)


@register.simple_tag
def key(name: str) -> SafeString:
    return format_html('<kbd aria-hidden="true">{}</kbd>', name)


@register.inclusion_tag("components/field.html")
def field(bound: forms.BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("components/form_errors.html")
def form_errors(form: forms.Form) -> dict[str, Any]:
    return {"form": form}


@register.simple_block_tag
def empty_state(content: SafeString, symbol: str, heading: str, tone: str = "") -> str:
    parts = {"content": content, "symbol": symbol, "heading": heading, "tone": tone}
    return render_to_string("components/empty.html", parts)


@register.simple_tag(takes_context=True)
def theme(context: template.Context) -> str:
    chosen = context["request"].COOKIES.get("theme") if "request" in context else None
    return str(chosen) if chosen in ("light", "dark") else "system"


@register.inclusion_tag("components/sidebar.html", takes_context=True)
def sidebar(context: template.Context) -> dict[str, Any]:
    request, caller, space = context["request"], context["caller"], context["space"]
    return {
        "request": request,
        "caller": caller,
        "space": space,
        "section": context.get("section") or request.resolver_match.url_name,
        "groups": navigation.groups(caller, space),
        "spaces": [(name, None) for name in sorted(caller.memberships)],
    }


@register.simple_block_tag
def panel(content: SafeString, label: str, key: str = "", style: str = "", **options: Any) -> str:
    """A button that opens a form above the action bar."""
    parts = {"content": content, "label": label, "shortcut": key, "style": style, **options}
    return render_to_string("components/panel.html", parts)


@register.simple_block_tag(takes_context=True)
def operation_form(
    context: template.Context, content: SafeString, operation: str, hold: str = "", on: Claim | None = None
) -> str:
    """A form for `pages.operations`. In the queue, one with a `hold` word can be taken back for a moment."""
    form = context.template.engine.get_template("claim/operation_form.html")  # type: ignore[union-attr]
    with context.push(content=content, operation=operation, hold=hold, subject=on or context["claim"]):
        return form.render(context)


@register.filter
def at(mapping: Mapping[Any, Any] | None, key: object) -> Any:
    return mapping.get(key, "") if mapping else ""
