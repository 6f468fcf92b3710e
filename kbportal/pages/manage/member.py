"""One person or agent: its record, role, tokens and standing."""

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from governance.actions import links, members, reviews
from governance.queries import figures, people
from governance.queries.queue import newest_id
from governance.rules.submissions import Review
from kbportal.pages.manage import keys
from kbportal.pages.manage.fields import errors_on, sent_for
from kbportal.pages.manage.people import GrantForm, link_to
from kbportal.pages.visits import Visit, number, page
from kbportal.templatetags.words import counted


class RejectionForm(forms.Form):
    basis = forms.CharField(label="Why are they rejected?")


@page("reviewer")
def member(visit: Visit, name: str) -> HttpResponse:
    space, by = visit.space.space, visit.caller
    grant = people.member(by, space, name)
    actor, link = grant.actor, None
    held = {"role": grant.role, "weight": f"{grant.weight:g}", "reads_episodes": grant.reads_episodes}
    form = GrantForm(actor.kind, sent_for(visit, "grant"), held)
    rejection = RejectionForm(sent_for(visit, "reject"))
    match visit.request.POST.get("do"):
        case "grant" if form.is_valid():
            with errors_on(form):
                members.grant(form.member(space, name=name), by=by)
                return visit.done("Saved.", "/" if name == by.name else "")
        case "reject" if rejection.is_valid():
            with errors_on(rejection):
                return _reject_unapproved(visit, name, rejection.cleaned_data["basis"])
        case "stop":
            members.set_active(name, False, by=by)
            return visit.done(f"{name} is {'deactivated' if actor.is_person else 'suspended'}.")
        case "restore":
            members.set_active(name, True, by=by)
            return visit.done(f"{name} is active again.")
        case "remove":
            members.remove_grant(name, space, by=by)
            url = "/" if name == by.name else reverse("people", args=[space])
            return visit.done(f"{name} no longer belongs to {space}.", url)
        case "revoke":
            return keys.revoke(visit, actor)
        case "link":
            link = link_to(links.link_for(name, by=by))
    tokens = keys.section(visit, actor, sent_for(visit, "token"))
    return visit.render(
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
        link=link,
        **tokens,
    )


def _reject_unapproved(visit: Visit, name: str, basis: str) -> HttpResponse:
    newest = number(visit.request.POST.get("newest")) or 0
    digests = people.unapproved_by(visit.caller, visit.space.space, name, newest)
    result = reviews.review_many(
        digests, Review.parse({"verdict": "reject", "basis": basis}), by=visit.caller
    )
    rest = f" {len(result.refused):,} had been decided meanwhile." if result.refused else ""
    return visit.done(f"Rejected {counted(len(result.done), 'claim')}.{rest}")
