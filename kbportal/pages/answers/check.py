"""One question at a time: was the answer right?"""

from typing import Any

from django.http import HttpResponse

from governance.actions.policies import set_policy
from governance.errors import NotFound
from governance.queries.spaces import policy_book
from governance.queries.workload import capped_count
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from kbportal.pages.answers import picking
from kbportal.pages.context import PageContext, number, page
from retrieval.models import Question
from retrieval.resolver import kept, resolver
from retrieval.resolver.tallies import SERVED
from retrieval.teaching import naming, questions

AT_A_TIME = 25
NEXT_BEST = 3
GONE = "This question has expired or was deleted."


@page("reviewer")
def check(ctx: PageContext) -> HttpResponse:
    if ctx.posted is not None:
        return _turn_on(ctx) if "days" in ctx.posted else _decide(ctx)
    scope, here = Scope(ctx.space.space), ctx.request.path
    chosen = _question(ctx, ctx.query.get("item"))
    if ctx.target == "detail":
        if not chosen:
            raise NotFound(GONE)
        return ctx.render("answers/check.html#item", here=here, chosen=True, **_card(ctx, chosen))
    rows = questions.most_useful(ctx.caller, scope, AT_A_TIME)
    return ctx.render(
        "answers/check.html",
        title="Answers",
        here=here,
        rows=[chosen, *rows] if chosen and chosen not in rows else rows,
        total=capped_count(questions.waiting(ctx.caller, scope)),
        keeps=picking.keeps_questions(ctx),
        most_kept=kept.MAX_QUESTIONS,
        chosen=bool(chosen),
        **(_card(ctx, chosen or rows[0]) if chosen or rows else {}),
    )


def _question(ctx: PageContext, given: str | None) -> Question | None:
    visible = questions.visible(ctx.caller, Scope(ctx.space.space))
    return questions.with_feedback(visible).filter(id=number(given) or 0).first() if given else None


def _card(ctx: PageContext, question: Question) -> dict[str, Any]:
    reports = list(question.feedback.all())
    # A report is about the answer that its sender got.
    served_id = reports[0].claim_id if reports else question.claim_id if question.outcome == SERVED else None
    served = naming.current([served_id]).get(served_id or 0)
    now = resolver.choose(ctx.caller, Scope(ctx.space.space, question.segment), [question.text])
    options = picking.options(now.hits)
    return {
        "question": question,
        "reports": reports,
        "served": served,
        "served_now": next((option for option in options if served and option.line == served.line), None),
        "next_best": [option for option in options if not served or option.line != served.line][:NEXT_BEST],
        "floor": policy_book(ctx.space).of(question.segment).min_score,
    }


def _decide(ctx: PageContext) -> HttpResponse:
    question = _question(ctx, ctx.request.POST.get("question"))
    is_deletion = ctx.request.POST.get("do") == "delete"
    if question and is_deletion:
        questions.delete(question.id, by=ctx.caller)
    elif question:
        picking.teach(ctx, question.segment, [question.text])
    elif not is_deletion:
        raise NotFound(GONE)
    if "KB-Held" in ctx.request.headers:
        return HttpResponse(status=204)
    return ctx.done("Deleted." if is_deletion else "Taught.", ctx.request.path)


def _turn_on(ctx: PageContext) -> HttpResponse:
    days = number(ctx.request.POST.get("days")) or 0
    set_policy(Scope(ctx.space.space), PolicyPatch.parse({"keep_questions_days": days}), by=ctx.caller)
    return ctx.done("Questions are kept from now on." if days else "No questions are kept.", ctx.request.path)
