"""What customers ask that no article answers."""

from datetime import timedelta

from django.http import HttpResponse
from django.utils import timezone

from governance.errors import Invalid
from governance.rules.fields import Scope
from kbportal.pages.answers import picking
from kbportal.pages.context import PageContext, number, page
from kbportal.templatetags.words import counted
from retrieval.resolver import statistics
from retrieval.teaching import questions
from retrieval.teaching.gaps import largest

QUESTIONS_SHOWN = 8
LABEL_DAYS = 30


@page("reviewer")
def gaps(ctx: PageContext) -> HttpResponse:
    if ctx.posted is not None:
        return _teach(ctx)
    first_day = timezone.now().date() - timedelta(LABEL_DAYS - 1)
    return ctx.render(
        "answers/gaps.html",
        title="Answers",
        section="answers",
        gaps=[
            {
                "asked": gap.asked,
                "first": gap.questions[0],
                "shown": gap.questions[:QUESTIONS_SHOWN],
                "others": len(gap.questions[QUESTIONS_SHOWN:]),
                "is_unreviewed": gap.answer.abstained == "unreviewed",
                "is_internal": gap.answer.abstained == "internal",
                "options": picking.options(gap.answer.hits),
            }
            for gap in largest(ctx.caller, ctx.space.space)
        ],
        keeps=picking.keeps_questions(ctx),
        labels=statistics.gaps(ctx.caller, ctx.space.space, first_day),
        label_days=LABEL_DAYS,
    )


def _teach(ctx: PageContext) -> HttpResponse:
    ids = [number(given) or 0 for given in ctx.request.POST.getlist("question")[:QUESTIONS_SHOWN]]
    ticked = list(questions.visible(ctx.caller, Scope(ctx.space.space)).filter(id__in=ids).defer("vector"))
    if not ticked:
        raise Invalid("Tick the questions that this article answers.")
    for segment in {question.segment for question in ticked}:
        picking.teach(ctx, segment, [question.text for question in ticked if question.segment == segment])
    return ctx.done(f"Taught {counted(len(ticked), 'question')}.")
