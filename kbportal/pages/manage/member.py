"""One person or agent: its record, role, tokens and access."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse

from governance.actions import links, members, reviews
from governance.queries import figures, people
from governance.queries.etags import latest_event_number
from governance.queries.queue import newest_id
from governance.rules.sso import is_mapped
from governance.rules.submissions import Review
from kbportal.pages import operations, token_forms
from kbportal.pages.context import PageContext, number, page, refusals_on
from kbportal.pages.form_fields import sent_for
from kbportal.pages.manage.people import GrantForm, link_to
from kbportal.templatetags.words import counted


class RejectionForm(forms.Form):
    basis = forms.CharField(label="Why are they rejected?")


@page("reviewer")
def member(ctx: PageContext, name: str) -> HttpResponse:
    space, by = ctx.space.space, ctx.caller
    grant = people.member(by, space, name)
    actor, link = grant.actor, None
    held = {"role": grant.role, "weight": f"{grant.weight:g}", "reads_episodes": grant.reads_episodes}
    form = GrantForm(actor.kind, sent_for(ctx, "grant"), held)
    rejection = RejectionForm(sent_for(ctx, "reject"))
    match ctx.request.POST.get("do"):
        case "grant" if form.is_valid():
            with refusals_on(form):
                members.grant(form.member(space, name=name), by=by)
                return ctx.done("Saved.", "/" if name == by.name else "")
        case "reject" if rejection.is_valid():
            with refusals_on(rejection):
                return _reject_unapproved(ctx, name, rejection.cleaned_data["basis"])
        case "stop":
            members.set_active(name, False, by=by)
            return ctx.done(f"{name} is {'deactivated' if actor.is_person else 'suspended'}.")
        case "restore":
            members.set_active(name, True, by=by)
            return ctx.done(f"{name} is active again.")
        case "remove":
            members.remove_grant(name, space, by=by)
            url = "/" if name == by.name else reverse("people", args=[space])
            return ctx.done(f"{name} no longer belongs to {space}.", url)
        case "revoke":
            return token_forms.revoke(ctx, actor)
        case "link":
            link = link_to(links.link_for(name, by=by))
    tokens = token_forms.section(ctx, actor, sent_for(ctx, "token"))
    return ctx.render(
        "manage/member.html",
        status=200 if link or tokens["issued"] else None,
        title=name,
        section="people",
        grant=grant,
        actor=actor,
        name=name,
        record=figures.records(by, space)[actor.id],
        form=form,
        rejection=rejection,
        newest=newest_id(),
        as_of=latest_event_number(ctx.space.space_id),
        link=link,
        follows_groups=actor.sso_subject and is_mapped(space, settings.SSO_ROLES),
        **tokens,
    )


def _reject_unapproved(ctx: PageContext, name: str, basis: str) -> HttpResponse:
    newest = number(ctx.request.POST.get("newest")) or 0
    digests = people.unapproved_by(ctx.caller, ctx.space.space, name, newest)
    verdict = Review.parse({"verdict": "reject", "basis": basis})
    result = reviews.review_many(digests, verdict, by=ctx.caller, seen=operations.seen_in(ctx.request.POST))
    rest = f" {len(result.refused):,} had changed meanwhile, and stay as they are." if result.refused else ""
    return ctx.done(f"Rejected {counted(len(result.done), 'claim')}.{rest}")
