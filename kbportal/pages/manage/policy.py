"""The policy in force, a way to try it, and its earlier versions."""

from typing import Any

from django import forms
from django.http import HttpResponse

from governance.errors import Invalid
from governance.queries import policies
from governance.queries.claims import MAX_CHOICES
from governance.queries.spaces import policy_book, segments_known_to
from governance.rules.admission import foresee
from governance.rules.content import Proposal
from governance.rules.policy import PolicyBook
from kbportal.pages import lists, vocabulary
from kbportal.pages.context import PageContext, number, page, refusals_on
from kbportal.pages.form_fields import comma_separated, scope_in, segment_field, text_field
from kbportal.pages.manage.policy_form import GROUNDS, SOURCES, PolicyForm, differences
from kbportal.pages.manage.policy_saving import save_or_preview


@page()
def policy(ctx: PageContext) -> HttpResponse:
    try:
        scope, bad_segment = scope_in(ctx, ctx.query.get("segment", "")), ""
    except Invalid as refusal:
        if ctx.posted is not None or ctx.space.role != "admin":
            raise
        scope, bad_segment = scope_in(ctx, ""), refusal.errors["segment"][0]
    book = drawn_from = policy_book(ctx.space)
    if ctx.posted is not None:
        ctx.caller.membership(scope.space, "admin")
        version = number(ctx.posted.get("version"))
        drawn_from = book if version is None else policies.book_at(ctx.space, version)
    form = PolicyForm(drawn_from, scope.segment, ctx.posted)
    preview = None
    if form.is_valid():
        with refusals_on(form):
            if not (preview := save_or_preview(ctx, scope, form.patch())):
                return ctx.done("The policy is saved.")
    segments = segments_known_to(ctx.caller, ctx.space)[:MAX_CHOICES]
    return ctx.render(
        "manage/policy.html",
        status=200 if preview else 400 if bad_segment else None,
        title="Policy",
        bad_segment=bad_segment,
        scope=scope,
        form=form,
        preview=preview,
        topics=book.governing(scope.segment).protected_topics,
        adds_topics="protected_topics" in book.set_in(scope.segment),
        topics_source=SOURCES[book.source(scope.segment, "protected_topics")],
        segments=lists.menu(ctx, "segment", "Scope", "The whole space", segments)._replace(
            chosen=scope.segment
        ),
        own_policies=sorted(name for name in book.values if name and book.set_in(name)),
    )


class SampleForm(forms.Form):
    statement = text_field("Text", 4)
    segment = segment_field()
    topics = forms.CharField(required=False, help_text="Separated by commas.")
    epistemic_status = forms.ChoiceField(label="How it is known", choices=list(vocabulary.METHODS.items()))


@page()
def sample(ctx: PageContext) -> HttpResponse:
    form = SampleForm(ctx.posted, initial={"segment": ctx.query.get("segment", "")})
    verdict: dict[str, Any] = {}
    if form.is_valid():
        with refusals_on(form):
            given = dict(form.cleaned_data)
            scope = scope_in(ctx, given.pop("segment"))
            proposal = Proposal.parse(
                given | {"scope": str(scope), "topics": comma_separated(given["topics"])}
            )
            proposal.refuse_secrets()
            governing = policy_book(ctx.space).governing(scope.segment)
            verdict = {
                "reasons": foresee(proposal, governing),
                "approvals": governing.required_approvals,
                "required": [GROUNDS[name].lower() for name in governing.required_fields],
            }
    status = 200 if verdict else None
    return ctx.render(
        "manage/sample.html", status, title="Policy", section="policy", form=form, verdict=verdict
    )


@page("reviewer")
def versions(ctx: PageContext) -> HttpResponse:
    found = policies.versions(ctx.caller, ctx.space.space, lists.cursor(ctx))
    return ctx.render(
        "manage/versions.html",
        title="Policy",
        section="policy",
        versions=[(version, differences(*_around(version), version.segment)) for version in found.items],
        more=lists.next_url(ctx, found.next),
    )


def _around(version: Any) -> tuple[PolicyBook, PolicyBook]:
    space = {"": version.of_space or {}}
    before, after = ({**space, version.segment: values} for values in (version.earlier or {}, version.values))
    return PolicyBook(version.number - 1, before), PolicyBook(version.number, after)
