"""Protected topics, with what each holds back."""

from typing import Any, NamedTuple

from django import forms
from django.http import HttpResponse

from governance.errors import Conflict
from governance.queries.policies import Protected, protected_by
from governance.queries.spaces import policy_book
from governance.rules.policy import PolicyPatch
from governance.rules.topics import ProtectedTopic
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.form_fields import comma_separated, scope_in, segment_field, text_field
from kbportal.pages.manage.policy_saving import Preview, save_or_preview

DONE = {"add": "“{}” is now protected.", "edit": "“{}” is saved.", "remove": "“{}” is no longer protected."}


class TopicForm(forms.Form):
    name = forms.CharField(
        label="Topic",
        help_text="Its children and other forms count too. Commas separate topics.",
        widget=forms.TextInput({"autofocus": True}),
    )
    segment = segment_field()
    triggers = text_field(
        "Trigger words",
        2,
        required=False,
        help_text="Separated by commas. A claim that holds one is held, however it is tagged.",
    )


class Entry(NamedTuple):
    segment: str
    topic: ProtectedTopic
    holds: Protected
    form: TopicForm


@page("reviewer")
def topics(ctx: PageContext) -> HttpResponse:
    sent = TopicForm(ctx.posted)
    operation = ctx.request.POST.get("do") or ctx.request.POST.get("previewed", "")
    preview = None
    if sent.is_bound:
        ctx.caller.membership(ctx.space.space, "admin")
    if operation in DONE and sent.is_valid():
        with refusals_on(sent):
            if not (preview := _change(ctx, operation, **sent.cleaned_data)):
                return ctx.done(DONE[operation].format(sent.cleaned_data["name"]), ctx.request.path)
    book, entries = policy_book(ctx.space), list[Entry]()
    edited = (sent["segment"].value(), sent["name"].value()) if operation != "add" else None
    for segment in sorted({"", *book.values}):
        for topic in book.topics_set_in(segment):
            initial = {"name": topic.name, "segment": segment, "triggers": ", ".join(topic.triggers)}
            form = TopicForm(initial=initial, auto_id=f"topic-{len(entries)}-%s")
            holds = protected_by(ctx.caller, ctx.space.space, topic.name, segment)
            entries.append(Entry(segment, topic, holds, sent if edited == (segment, topic.name) else form))
    is_placed = any(entry.form is sent for entry in entries)
    return ctx.render(
        "manage/topics.html",
        status=200 if preview else None,
        title="Policy",
        section="policy",
        entries=entries,
        new=sent if sent.is_bound and not is_placed else TopicForm(auto_id="new-%s"),
        adding="add" in ctx.query or (sent.is_bound and not is_placed),
        preview=preview,
        operation=operation,
    )


def _change(ctx: PageContext, operation: str, name: str, segment: str, triggers: str) -> Preview | None:
    scope = scope_in(ctx, segment)
    topic = ProtectedTopic.parse({"name": name, "triggers": comma_separated(triggers)})
    own: dict[str, Any] = {each.name: each for each in policy_book(ctx.space).topics_set_in(scope.segment)}
    if operation == "add" and topic.name in own:
        raise Conflict.about("name", "This topic is protected already. Edit it below")
    own[topic.name] = None if operation == "remove" else topic
    kept = [each.model_dump() for each in own.values() if each]
    return save_or_preview(ctx, scope, PolicyPatch.parse({"protected_topics": kept}))
