"""The policy in force, a way to try it, and its earlier versions."""

from typing import Any

from django import forms
from django.http import HttpResponse

from governance.queries import policies
from governance.queries.claims import MAX_CHOICES
from governance.queries.spaces import policy_book, segments_known_to
from governance.rules.admission import foresee
from governance.rules.content import Proposal
from governance.rules.policy import PolicyBook
from kbportal.pages import lists, vocabulary
from kbportal.pages.manage.fields import errors_on, listed, scope_in, segment_field, text_field
from kbportal.pages.manage.saving import save_or_preview
from kbportal.pages.manage.settings import GROUNDS, SOURCES, PolicyForm, differences
from kbportal.pages.visits import Visit, number, page


@page()
def policy(visit: Visit) -> HttpResponse:
    scope = scope_in(visit, visit.query.get("segment", ""))
    book = drawn_from = policy_book(visit.space)
    if visit.posted is not None:
        visit.caller.membership(scope.space, "admin")
        version = number(visit.posted.get("version"))
        drawn_from = book if version is None else policies.book_at(visit.space, version)
    form = PolicyForm(drawn_from, scope.segment, visit.posted)
    preview = None
    if form.is_valid():
        with errors_on(form):
            if not (preview := save_or_preview(visit, scope, form.patch())):
                return visit.done("The policy is saved.")
    segments = segments_known_to(visit.caller, visit.space)[:MAX_CHOICES]
    return visit.render(
        "manage/policy.html",
        status=200 if preview else None,
        title="Policy",
        scope=scope,
        form=form,
        preview=preview,
        topics=book.governing(scope.segment).protected_topics,
        topics_source=SOURCES[book.source(scope.segment, "protected_topics")],
        segments=lists.menu(visit, "segment", "Scope", "The whole space", segments),
        own_policies=sorted(name for name, values in book.values.items() if name and values),
    )


class SampleForm(forms.Form):
    statement = text_field("Text", 4)
    segment = segment_field()
    topics = forms.CharField(required=False, help_text="Separated by commas.")
    epistemic_status = forms.ChoiceField(label="How it is known", choices=list(vocabulary.METHODS.items()))


@page()
def sample(visit: Visit) -> HttpResponse:
    form = SampleForm(visit.posted, initial={"segment": visit.query.get("segment", "")})
    verdict: dict[str, Any] = {}
    if form.is_valid():
        with errors_on(form):
            given = dict(form.cleaned_data)
            scope = scope_in(visit, given.pop("segment"))
            proposal = Proposal.parse(given | {"scope": str(scope), "topics": listed(given["topics"])})
            proposal.refuse_secrets()
            governing = policy_book(visit.space).governing(scope.segment)
            verdict = {
                "reasons": foresee(proposal, governing),
                "approvals": governing.required_approvals,
                "required": [GROUNDS[name].lower() for name in governing.required_fields],
            }
    status = 200 if verdict else None
    return visit.render(
        "manage/sample.html", status, title="Policy", section="policy", form=form, verdict=verdict
    )


@page("reviewer")
def versions(visit: Visit) -> HttpResponse:
    found = policies.versions(visit.caller, visit.space.space, lists.cursor(visit))
    return visit.render(
        "manage/versions.html",
        title="Policy",
        section="policy",
        versions=[(version, differences(*_around(version), version.segment)) for version in found.items],
        more=lists.next_url(visit, found.next),
    )


def _around(version: Any) -> tuple[PolicyBook, PolicyBook]:
    space = {"": version.of_space or {}}
    before, after = ({**space, version.segment: values} for values in (version.earlier or {}, version.values))
    return PolicyBook(version.number - 1, before), PolicyBook(version.number, after)
