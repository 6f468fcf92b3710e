"""A space's webhooks, with their latest deliveries."""

from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.http import HttpResponse

from governance.actions import webhooks as actions
from governance.models import Delivery, Webhook
from governance.queries.webhooks import get_webhook, webhooks_in
from governance.rules.addresses import MAX_URL_LENGTH
from kbportal.pages.context import PageContext, number, page, refusals_on
from kbportal.pages.form_fields import comma_separated, sent_for

SHOWN = 8
BUTTONS = {
    "test": (actions.send_test, "A test is on its way. Reload to see how it went."),
    "retry": (actions.retry_failed, "They are being sent again."),
    "delete": (actions.delete_webhook, "The webhook is deleted."),
}


class AddressForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=MAX_URL_LENGTH,
        help_text="It is kept as a secret: only its host is shown again.",
        widget=forms.TextInput({"autocomplete": "off", "inputmode": "url", "placeholder": "https://"}),
    )


class WebhookForm(AddressForm):
    name = forms.CharField(label="Name", max_length=60, widget=forms.TextInput({"autofocus": True}))
    format = forms.ChoiceField(label="Sends", choices=Webhook.Format.choices)
    actions = forms.CharField(
        label="Only these events",
        required=False,
        help_text="For a program. Separated by commas, such as approved, revoked. Empty means all.",
    )


class Entry(NamedTuple):
    webhook: Webhook
    form: AddressForm
    deliveries: list[Delivery]
    has_more: bool
    failed: int


@page("admin")
def webhooks(ctx: PageContext) -> HttpResponse:
    space, operation = ctx.space.space, ctx.request.POST.get("do", "")
    pk = number(ctx.request.POST.get("webhook")) or 0
    if operation in BUTTONS:
        action, message = BUTTONS[operation]
        action(space, pk, by=ctx.caller)
        return ctx.done(message)
    new = WebhookForm(sent_for(ctx, "add"), auto_id="new-%s")
    address = AddressForm(sent_for(ctx, "address"), auto_id=f"webhook-{pk}-%s")
    saved = None
    if new.is_valid():
        with refusals_on(new):
            fields: dict[str, Any] = new.cleaned_data | {
                "actions": comma_separated(new.cleaned_data["actions"])
            }
            saved = actions.add_webhook(space, **fields, by=ctx.caller)
    if address.is_valid():
        get_webhook(ctx.caller, space, pk)  # If it has gone, there is no form to show that on.
        with refusals_on(address):
            saved = actions.set_address(space, pk, address.cleaned_data["url"], by=ctx.caller)
    if saved and saved.format == Webhook.Format.SLACK:
        return ctx.done("Saved. Send a test to see it in the channel.", ctx.request.path)
    opened = number(ctx.query.get("all"))
    return ctx.render(
        "manage/webhooks.html",
        200 if saved else None,
        title="Webhooks",
        section="imports",
        entries=[
            _entry(each, address if each.id == pk and not saved else None, each.id == opened)
            for each in webhooks_in(ctx.caller, space)
        ],
        new=new if not saved and (new.is_bound or "add" in ctx.query) else None,
        saved=saved,
        has_base_url=bool(settings.CONFIGURED_BASE_URL),
    )


def _entry(webhook: Webhook, sent: AddressForm | None, is_opened: bool) -> Entry:
    newest = webhook.deliveries.select_related("event").order_by("-id")
    found = list(newest if is_opened else newest[: SHOWN + 1])
    return Entry(
        webhook,
        sent or AddressForm(auto_id=f"webhook-{webhook.id}-%s"),
        found if is_opened else found[:SHOWN],
        has_more=not is_opened and len(found) > SHOWN,
        failed=newest.filter(delivered=False, attempts__gt=0).count(),
    )
