"""Who belongs to a space, and adding people, agents and spaces."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from governance.actions import enrolment, links, members
from governance.models import Actor
from governance.queries import figures
from governance.queries import people as roster
from kbportal.pages import lists, token_forms
from kbportal.pages.auth import welcome_url
from kbportal.pages.context import PageContext, page, refusals_on

AGENT_ROLES = {
    "reader": "Reader: is briefed, and answers tickets",
    "contributor": "Contributor: also proposes, corroborates and objects",
}
PERSON_ROLES = {
    "reader": "Reader: searches and reads",
    "contributor": "Contributor: also proposes, corroborates and objects",
    "reviewer": "Reviewer: also approves, rejects and settles disputes",
    "admin": "Admin: also sets the policy and manages members",
}
NAMING = "Letters, digits and . _ - @ +, with no spaces. It cannot be changed later."


def _name_field() -> forms.CharField:
    attrs = {"autofocus": True, "autocomplete": "off", "autocapitalize": "none"}
    return forms.CharField(help_text=NAMING, widget=forms.TextInput(attrs))


class GrantForm(forms.Form):
    role = forms.ChoiceField(widget=forms.RadioSelect)
    weight = forms.FloatField(
        label="Trust weight",
        help_text="How far its word moves a claim’s confidence. 0 removes its influence.",
        min_value=0,
        max_value=members.MAX_WEIGHT,
        initial=1,
    )
    reads_episodes = forms.BooleanField(
        label="May read everyone’s episodes",
        help_text="For an agent that turns notes into claims.",
        required=False,
    )

    def __init__(self, kind: str, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.kind = kind
        self.fields["role"].choices = (PERSON_ROLES if kind == "person" else AGENT_ROLES).items()  # type: ignore[attr-defined]
        if kind == "person":
            del self.fields["reads_episodes"]
            self.fields["weight"].help_text = "How far their word moves a claim’s confidence."

    def member(self, space: str, **known: str) -> members.Member:
        return members.Member.parse({**self.cleaned_data, **known, "kind": str(self.kind), "space": space})


class NewMemberForm(GrantForm):
    name = _name_field()
    field_order = ["name"]

    @property
    def is_same(self) -> bool:
        """The tick holds the name that it was given for, so it does not carry over to another."""
        return bool(self.data.get("same") == self.cleaned_data["name"])

    @property
    def name_in_use(self) -> str:
        return self.data["name"].strip() if self.has_error("name", enrolment.NameInUse.code) else ""


class SpaceForm(forms.Form):
    name = _name_field()


@page("reviewer")
def people(ctx: PageContext) -> HttpResponse:
    records = figures.records(ctx.caller, ctx.space.space)
    tables: dict[str, Any] = {}
    for kind in Actor.Kind.PERSON, Actor.Kind.AGENT:
        found = roster.members(ctx.caller, ctx.space.space, kind, lists.cursor(ctx, kind))
        rows = [(grant, records[grant.actor_id]) for grant in found.items]
        tables[str(kind)] = {"rows": rows, "more": lists.next_url(ctx, found.next, kind)}
    return ctx.render("manage/people.html", title="People and agents", **tables)


@page("admin")
def invite(ctx: PageContext) -> HttpResponse:
    form = NewMemberForm("person", ctx.posted, {"role": "reviewer"})
    if form.is_valid():
        with refusals_on(form):
            member = form.member(ctx.space.space)
            if secret := enrolment.invite(member, by=ctx.caller, is_same=form.is_same):
                return _adding(ctx, "Invite a person", name=member.name, link=link_to(secret))
            url = reverse("member", args=[member.space, member.name])
            return ctx.done(f"{member.name} already has an account, and now belongs here too.", url)
    return _adding(ctx, "Invite a person", form, button="Make an invitation link")


@page("admin")
def add_agent(ctx: PageContext) -> HttpResponse:
    form = NewMemberForm("agent", ctx.posted, {"role": "contributor"})
    if form.is_valid():
        with refusals_on(form):
            member = form.member(ctx.space.space)
            secret = enrolment.add_agent(member, by=ctx.caller, is_same=form.is_same)
            issued = token_forms.shown_once(member.name, secret)
            return _adding(ctx, "Add an agent", name=member.name, issued=issued)
    return _adding(ctx, "Add an agent", form, button="Add it and make a token")


@page("admin")
def add_space(ctx: PageContext) -> HttpResponse:
    form = SpaceForm(ctx.posted)
    if form.is_valid():
        with refusals_on(form):
            space = members.add_space(form.cleaned_data["name"], by=ctx.caller)
            return ctx.done(
                f"{space.name} is ready, with you as its admin.", reverse("people", args=[space.name])
            )
    lead = "A space has its own members, policy and knowledge. Make one for each team or project."
    return _adding(ctx, "Create a space", form, button="Create the space", lead=lead)


def link_to(secret: str) -> dict[str, Any]:
    return {"url": welcome_url(secret), "lifetime": links.LIFETIME}


def _adding(ctx: PageContext, title: str, form: forms.Form | None = None, **context: Any) -> HttpResponse:
    status = None if form is not None else 200
    return ctx.render("manage/adding.html", status, title=title, section="people", form=form, **context)
