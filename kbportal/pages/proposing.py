"""Writing a claim or an article, or the next version of one, with a preview."""

from typing import Any

from django import forms
from django.db.models import F
from django.http import HttpResponse
from django.urls import reverse

from governance.errors import Conflict, NotFound
from governance.models import Claim
from governance.queries.claims import get_claim
from governance.queries.situations import situation_of
from governance.queries.spaces import Spaces, policy_book
from governance.queries.visibility import readable_by_id
from governance.rules.admission import foresee
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from governance.rules.permissions import Operation
from governance.rules.states import State
from kbportal.pages import editing, vocabulary
from kbportal.pages.context import PageContext, number, page, refusals_on
from kbportal.pages.form_fields import text_field
from retrieval import proposing
from retrieval.teaching import questions

GROUNDS = ("future_use", "limitations", "refs", "provenance", "epistemic_status")
PLACE = ("segment", "topics")
FIELD_OF = {"scope": "segment", "freshness": "freshness_mode", "lesson": "source_context"}


class ProposalForm(editing.EditForm):
    def __init__(self, start: Claim, data: Any) -> None:
        super().__init__(start)
        self.auto_id = "id_%s"
        self.data, self.is_bound = data or {}, data is not None
        self.fields["title"].help_text = "An article needs one; a one-line fact does not."
        self.fields["statement"].help_text = "Markdown."
        self.fields["statement"].widget = forms.Textarea({"class": "mono", "rows": 9})
        self.fields["related"] = text_field(
            "Related claims", 2, required=False, help_text="One address a line."
        )
        self.fields["reviewer"] = forms.CharField(label="Who should review it", required=False)
        if not start.session:
            # Only an agent has sessions.
            audiences = {name: words for name, words in vocabulary.AUDIENCES.items() if name != "session"}
            self.fields["audience"] = forms.ChoiceField(choices=list(audiences.items()), required=False)

    def place(self) -> list[forms.BoundField]:
        return [self[name] for name in PLACE]

    def grounds(self) -> list[forms.BoundField]:
        return [self[name] for name in GROUNDS]

    def rest(self) -> list[forms.BoundField]:
        return [field for field in self.details() if field.name not in (*PLACE, *GROUNDS)]

    def rest_has_errors(self) -> bool:
        return any(field.errors for field in (*self.rest(), *self.lesson()))


@page("contributor")
def propose(ctx: PageContext) -> HttpResponse:
    original = _original(ctx)
    start = original or _blank(ctx)
    form = ProposalForm(start, ctx.posted)
    is_for_a_gap = bool(ctx.query.get("question")) and ctx.space.at_least("reviewer")
    # An internal article would leave its gap open.
    for_customers = editing.for_customers(ctx.posted) if ctx.posted else start.for_customers or is_for_a_gap
    if is_for_a_gap:
        # An article for a gap starts with the gap's question as its title.
        asked = questions.visible(ctx.caller, Scope(ctx.space.space)).filter(
            id=number(ctx.query.get("question")) or 0
        )
        form.initial = {**form.initial, **(asked.values("segment", title=F("text")).first() or {})}
    preview = None
    if ctx.posted and form.is_valid():
        with refusals_on(form, FIELD_OF):
            if original:
                proposal = editing.revision(original, ctx.posted)
            else:
                proposal = editing.proposal(
                    {"scope": start.scope, **editing.changes(start, ctx.posted)}, ctx.posted
                )
            if ctx.posted.get("do") == "propose":
                return _send(ctx, proposal)
            proposal.refuse_secrets()
            policy = policy_book(ctx.space).governing(Scope.parse(proposal.scope).segment)
            preview = {"proposal": proposal, "reasons": foresee(proposal, policy)}
    return ctx.render(
        "propose.html",
        status=200 if preview else None,
        title="Revise a claim" if original else "Propose a claim",
        section="knowledge",
        form=form,
        original=original,
        switch={"publishable": True, "for_customers": for_customers},
        preview=preview,
        needs_grounds=bool(policy_book(ctx.space).of(start.segment).required_fields),
    )


def _original(ctx: PageContext) -> Claim | None:
    if "revise" not in ctx.query:
        return None
    claim = get_claim(ctx.caller, ctx.query.get("revise", ""))
    if claim.space_id != ctx.space.space_id:
        raise NotFound("This claim belongs to another space.")
    situation_of(ctx.caller, claim).require(Operation.REVISE)
    return claim


def _blank(ctx: PageContext) -> Claim:
    """A claim with every default, which the form is drawn from and compared with."""
    blank = Claim(**Claim.columns(Proposal.model_construct(scope="", statement="")))
    blank.space = Spaces().get(ctx.space.space_id)
    return blank


def _send(ctx: PageContext, proposal: Proposal) -> HttpResponse:
    claim, is_repeat = proposing.propose(proposal, by=ctx.caller)
    url = reverse("claim", args=[claim.digest])
    if not is_repeat:
        return ctx.done("Sent to review." if claim.pending else "Accepted, as provisional.", url)
    if readable_by_id(ctx.caller, [claim.id]):
        return ctx.done("This has been proposed already; here it is.", url)
    why = f" The reason: {claim.decision_basis}" if claim.state == State.REJECTED else ""
    raise Conflict(f"Someone else has proposed this already. This claim is {claim.state}.{why}")
