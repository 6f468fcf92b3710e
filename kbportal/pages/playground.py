"""Trying a ticket or a task as an agent would send it. Nothing is stored or counted."""

import json
from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import urlencode

from governance.models import Claim
from governance.queries import browsing, people
from governance.queries.callers import caller_named
from governance.queries.claims import with_digests
from governance.queries.spaces import policy_book, segments_known_to
from governance.rules.access import Caller
from governance.rules.content import WHOLE_SCOPE
from governance.rules.fields import Scope
from kbportal.api import present
from kbportal.api.responses import to_json
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.curl import curl
from kbportal.pages.editing import lines
from kbportal.pages.form_fields import comma_separated, scope_in, segment_field, text_field
from retrieval.briefing import briefing
from retrieval.resolver import resolver, unquoted
from retrieval.resolver.articles import articles
from retrieval.text.question import asked


class TrialForm(forms.Form):
    agent = forms.ChoiceField(label="Ask as", required=False)
    segment = segment_field("Blank for space-wide claims only.")

    def __init__(self, ctx: PageContext) -> None:
        super().__init__(ctx.posted)
        self.ctx = ctx
        # An agent has private claims, which only a reviewer may inspect.
        is_reviewer = ctx.space.at_least("reviewer")
        agents = people.active_agents(ctx.caller, ctx.space.space) if is_reviewer else []
        self.fields["agent"].choices = [("", "Yourself"), *zip(agents, agents, strict=True)]  # type: ignore[attr-defined]

    def asker(self) -> tuple[Caller, Scope]:
        """An agent comes without its other spaces, where the person may have no place."""
        caller, space = self.ctx.caller, self.ctx.space.space
        if name := self.cleaned_data["agent"]:
            agent = caller_named(name, "web")
            caller = replace(agent, memberships={space: agent.membership(space)})
        return caller, scope_in(self.ctx, self.cleaned_data["segment"])


class TicketForm(TrialForm):
    body = text_field("The customer’s message", 6)
    label = forms.CharField(required=False, help_text="What your ticket system filed it under.")


class TaskForm(TrialForm):
    task = text_field("The task", 4)
    topics = forms.CharField(required=False, help_text="Separated by commas.")
    refs = text_field("Sources it works on", 2, required=False, help_text="One address a line.")
    session = forms.CharField(required=False)
    shared = forms.BooleanField(label="Include what other spaces share", required=False)


@page()
def resolve(ctx: PageContext) -> HttpResponse:
    form, result = TicketForm(ctx), None
    if form.is_valid():
        with refusals_on(form):
            result = _resolved(ctx, form)
    return _render(ctx, "playground/resolve.html", form, result)


@page()
def brief(ctx: PageContext) -> HttpResponse:
    form, result = TaskForm(ctx), None
    if form.is_valid():
        with refusals_on(form):
            result = _briefed(ctx, form)
    return _render(ctx, "playground/brief.html", form, result)


def _render(ctx: PageContext, template: str, form: TrialForm, result: dict[str, Any] | None) -> HttpResponse:
    status = 200 if result else None
    return ctx.render(template, status, title="Playground", section="playground", form=form, result=result)


def _resolved(ctx: PageContext, form: TicketForm) -> dict[str, Any]:
    caller, scope = form.asker()
    body = {
        name: text.replace("\r\n", "\n") for name in ("label", "body") if (text := form.cleaned_data[name])
    }
    answer = resolver.choose(caller, scope, resolver.RoutedRequest.parse(body).searches)
    ids, now = [hit.row.id for hit in answer.hits], timezone.now()
    passed_over = unquoted.better_than(answer) if ctx.space.at_least("reviewer") else []
    claims = browsing.by_id(ctx.caller, scope.space, [*ids, *passed_over])
    quotable = articles(ctx.space.space_id, scope, ids)
    return {
        "answer": answer,
        "passed_over": [
            (claims[pk], _why_not_quoted(claims[pk], scope)) for pk in passed_over if pk in claims
        ],
        "unknown_segment": _unknown_segment(ctx, scope),
        "question": asked(answer.text),
        "segment": scope.segment,
        "may_teach": ctx.space.at_least("reviewer"),
        "min_score": policy_book(ctx.space).of(scope.segment).min_score,
        "hits": [
            {"claim": claims[pk], "score": hit.score, "withheld": quotable[pk].withheld(now)}
            for pk, hit in zip(ids, answer.hits, strict=True)
            if pk in claims and pk in quotable
        ],
        "output": answer.markdown or f"204 No Content\nKB-Abstained: {answer.abstained}",
        "curl": curl("POST", f"/api/v1/resolve?{urlencode({'scope': str(scope)})}", body),
    }


def _why_not_quoted(claim: Claim, scope: Scope) -> list[str]:
    reasons = {
        f"is in the segment {claim.segment}": claim.segment not in ("", scope.segment),
        "is waiting for review": claim.pending,
        "has not been approved by a person": claim.live and not claim.approved,
        "is sensitive": claim.sensitivity == "sensitive",
        "is not shared with its whole scope": claim.audience not in WHOLE_SCOPE,
        "is internal": claim.publishable and not claim.for_customers,
    }
    return [reason for reason, applies in reasons.items() if applies]


def _unknown_segment(ctx: PageContext, scope: Scope) -> str:
    """A mistyped one is no error, as any name is a segment, but it gets only the space-wide claims."""
    return (
        scope.segment
        if scope.segment and scope.segment not in segments_known_to(ctx.caller, ctx.space)
        else ""
    )


def _briefed(ctx: PageContext, form: TaskForm) -> dict[str, Any]:
    (caller, scope), given = form.asker(), form.cleaned_data
    body = {
        "scope": str(scope),
        "task": given["task"].replace("\r\n", "\n"),
        "topics": comma_separated(given["topics"]),
        "refs": lines(given["refs"]),
        "session": given["session"],
        "shared": given["shared"],
    }
    body = {name: value for name, value in body.items() if value}
    reply = present.briefing(caller, briefing.choose(caller, briefing.Task.parse(body)))
    left_out = set(reply["conflicts"]) - {item["id"] for item in reply["items"]}
    return {
        "briefed": reply["items"],
        "unknown_segment": _unknown_segment(ctx, scope),
        "left_out": list(with_digests(ctx.caller, left_out)),
        "output": json.dumps(json.loads(to_json(reply)), indent=2, ensure_ascii=False),
        "curl": curl("POST", "/api/v1/briefings", body),
    }
