"""Making and revoking tokens, on an agent's page and on one's own."""

import json
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone

from governance.actions import tokens
from governance.models import Actor
from governance.queries import people
from governance.queries.members import spaces_of
from governance.rules.access import GROUPS
from kbportal.pages import lists
from kbportal.pages.context import PageContext, number, refusals_on

# The groups of calls that no MCP tool is in.
WITHOUT_TOOLS = {"import", "review", "events", "admin"}


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of the new token", max_length=100)
    days = forms.TypedChoiceField(
        label="Expires",
        coerce=int,
        required=False,
        choices=[("", "Never"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
    )
    only = forms.MultipleChoiceField(
        label="Only these calls",
        help_text="With none ticked, it can do all that the role allows.",
        required=False,
        choices=[(group, f"{group}: {meaning}") for group, meaning in GROUPS.items()],
        widget=forms.CheckboxSelectMultiple,
    )
    space = forms.ChoiceField(label="Only in", required=False)

    def __init__(self, sent: Any, spaces: list[str]) -> None:
        super().__init__(sent, auto_id="token-%s")
        self.fields["space"].choices = [("", "Any of its spaces"), *((name, name) for name in spaces)]  # type: ignore[attr-defined]


def shown_once(holder: str, secret: str, only: Collection[str] = ()) -> dict[str, str]:
    """It goes into this one reply, and never into a session or a redirect."""
    server = {
        "type": "http",
        "url": f"{settings.BASE_URL}/mcp",
        "headers": {"Authorization": f"Bearer {secret}"},
    }
    snippet = json.dumps({"mcpServers": {"kbportal": server}}, indent=2)
    has_tools = not only or not WITHOUT_TOOLS.issuperset(only)
    return {"holder": holder, "secret": secret, "snippet": snippet if has_tools else ""}


def section(ctx: PageContext, holder: Actor, sent: Any) -> dict[str, Any]:
    """What the tokens card needs, after making a token if its form was `sent`."""
    held = spaces_of(holder)
    spaces = [name for name, own in ctx.caller.memberships.items() if own.space_id in held]
    form, issued = TokenForm(sent, spaces), None
    if form.is_valid():
        with refusals_on(form):
            name, days, only, space = (form.cleaned_data[key] for key in ("name", "days", "only", "space"))
            expiry = timezone.now() + timedelta(days) if days else None
            secret = tokens.issue_token(
                holder.name, name, expiry, by=ctx.caller, only=only, space=space or None
            )
            form, issued = TokenForm(None, spaces), shown_once(holder.name, secret, only)
    found = people.tokens_of(ctx.caller, holder, lists.cursor(ctx))
    return {
        "token_form": form,
        "issued": issued,
        "tokens": found.items,
        "more": lists.next_url(ctx, found.next),
        "now": timezone.now(),
    }


def revoke(ctx: PageContext, holder: Actor) -> HttpResponse:
    tokens.revoke_token(holder.name, number(ctx.request.POST.get("token")) or 0, by=ctx.caller)
    return ctx.done("The token is revoked.")
