"""Protected topics, with what each holds back."""

from typing import Any, NamedTuple

from django import forms
from django.http import HttpResponse

from governance.errors import Conflict
from governance.queries.policies import Protected, protected_by, topics_set_in
from governance.queries.spaces import policy_book
from governance.rules.policy import PolicyPatch
from governance.rules.topics import ProtectedTopic
from kbportal.pages.manage.fields import errors_on, listed, scope_in, segment_field, text_field
from kbportal.pages.manage.saving import Preview, save_or_preview
from kbportal.pages.visits import Visit, page

DONE = {"add": "“{}” is now protected.", "edit": "“{}” is saved.", "remove": "“{}” is no longer protected."}


class TopicForm(forms.Form):
    name = forms.CharField(
        label="Topic",
        help_text="Its children and near spellings count too.",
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
def topics(visit: Visit) -> HttpResponse:
    sent = TopicForm(visit.posted)
    act = visit.request.POST.get("do") or visit.request.POST.get("previewed", "")
    preview = None
    if sent.is_bound:
        visit.caller.membership(visit.space.space, "admin")
    if act in DONE and sent.is_valid():
        with errors_on(sent):
            if not (preview := _change(visit, act, **sent.cleaned_data)):
                return visit.done(DONE[act].format(sent.cleaned_data["name"]), visit.request.path)
    book, entries = policy_book(visit.space), list[Entry]()
    edited = (sent["segment"].value(), sent["name"].value()) if act != "add" else None
    for segment in sorted({"", *book.values}):
        for topic in topics_set_in(book, segment):
            initial = {"name": topic.name, "segment": segment, "triggers": ", ".join(topic.triggers)}
            form = TopicForm(initial=initial, auto_id=f"topic-{len(entries)}-%s")
            holds = protected_by(visit.caller, visit.space.space, topic.name)
            entries.append(Entry(segment, topic, holds, sent if edited == (segment, topic.name) else form))
    is_placed = any(entry.form is sent for entry in entries)
    return visit.render(
        "manage/topics.html",
        status=200 if preview else None,
        title="Protected topics",
        entries=entries,
        new=sent if sent.is_bound and not is_placed else TopicForm(auto_id="new-%s"),
        adding="add" in visit.query or (sent.is_bound and not is_placed),
        preview=preview,
        act=act,
    )


def _change(visit: Visit, act: str, name: str, segment: str, triggers: str) -> Preview | None:
    scope = scope_in(visit, segment)
    topic = ProtectedTopic.parse({"name": name, "triggers": listed(triggers)})
    own: dict[str, Any] = {each.name: each for each in topics_set_in(policy_book(visit.space), scope.segment)}
    if act == "add" and topic.name in own:
        raise Conflict.about("name", "This topic is protected already. Edit it below")
    own[topic.name] = None if act == "remove" else topic
    kept = [each.model_dump() for each in own.values() if each]
    return save_or_preview(visit, scope, PolicyPatch.parse({"protected_topics": kept}))
