"""The calls that show what the resolver was asked, and teach it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance.models import Claim
from governance.queries.claims import page_of
from governance.rules.access import Caller
from governance.rules.fields import Scope, ScopeName
from kbportal.api import present
from kbportal.api.requests import Paging, Request, TokenAuth, row_id
from kbportal.api.responses import json_response
from retrieval.models import Example
from retrieval.resolver.tallies import SERVED
from retrieval.teaching import examples, feedback, naming, questions

router = Router(tags=["teaching"])


class FeedbackReply(TypedDict):
    question: str
    expires_at: datetime


class ReportReply(TypedDict):
    by: str
    verdict: Literal["right", "wrong"]
    served: str | None
    note: str
    at: datetime


class QuestionReply(TypedDict):
    id: str
    scope: str
    question: str
    served: str | None
    score: float
    count: int
    last_asked: datetime
    feedback: list[ReportReply]


class QuestionsReply(TypedDict):
    items: list[QuestionReply]


class ExampleReply(TypedDict):
    id: str
    scope: str
    question: str
    article: str | None
    claim_id: str | None
    taught_at: datetime


class ExamplesReply(TypedDict):
    items: list[ExampleReply]
    next: str | None


class ExamplePaging(Paging):
    limit: int = Field(examples.MAX_A_CALL, ge=1, le=examples.MAX_A_CALL)


@router.post("/feedback", auth=TokenAuth("feedback"), response={201: FeedbackReply})
def give_feedback(request: Request, body: feedback.Report) -> HttpResponse:
    """Tells the reviewers that an answer, or a silence, was right or wrong. It changes nothing that is served."""
    return json_response(given(request.auth, body), 201)


def given(caller: Caller, report: feedback.Report) -> FeedbackReply:
    text, stored = feedback.give(report, by=caller)
    return FeedbackReply(question=text, expires_at=stored.at + questions.FEEDBACK_KEPT_FOR)


@router.get("/questions", auth=TokenAuth("review"), response=QuestionsReply)
def list_questions(
    request: Request,
    scope: Query[ScopeName],
    limit: int = Query(25, ge=1, le=examples.MAX_A_CALL),  # type: ignore[type-arg]
) -> HttpResponse:
    """Untaught questions: reported ones first, then the most useful to teach, each unlike those before it."""
    found = questions.most_useful(request.auth, Scope.parse(scope), limit)
    claims = naming.current(
        [*(each.claim_id for each in found), *(r.claim_id for each in found for r in each.feedback.all())]
    )
    items = [
        QuestionReply(
            id=str(each.id),
            scope=str(Scope(each.space.name, each.segment)),
            question=each.text,
            served=_article_id(claims.get(each.claim_id or 0)) if each.outcome == SERVED else None,
            score=round(each.score, 3),
            count=max(each.count, 1),
            last_asked=each.asked_at,
            feedback=[
                ReportReply(
                    by=report.reporter.name,
                    verdict="right" if report.verdict == "right" else "wrong",
                    served=_article_id(claims.get(report.claim_id or 0)),
                    note=report.note,
                    at=report.at,
                )
                for report in each.feedback.all()
            ],
        )
        for each in found
    ]
    return json_response(QuestionsReply(items=items))


@router.delete("/questions/{id}", auth=TokenAuth("review"), response={204: None})
def delete_question(request: Request, id: str) -> HttpResponse:
    """Erases a kept question, and the feedback on it."""
    questions.delete(row_id(id), by=request.auth)
    return HttpResponse(status=204)


@router.post("/examples", auth=TokenAuth("review"), response={201: ExamplesReply})
def teach(request: Request, body: examples.Teaching) -> HttpResponse:
    """Teaches the resolver which article answers each question. A repeated question replaces the earlier label."""
    taught = examples.teach(body, by=request.auth)
    return json_response(ExamplesReply(items=_examples(Scope.parse(body.scope), taught), next=None), 201)


@router.get("/examples", auth=TokenAuth("review"), response=ExamplesReply)
def list_examples(request: Request, scope: Query[ScopeName], paging: Query[ExamplePaging]) -> HttpResponse:
    """Newest first."""
    where = Scope.parse(scope)
    page = page_of(examples.listed(request.auth, where), paging.position, paging.limit, newest_first=True)
    return json_response(ExamplesReply(items=_examples(where, page.items), next=present.cursor(page.next)))


@router.delete("/examples/{id}", auth=TokenAuth("review"), response={204: None})
def delete_example(request: Request, id: str) -> HttpResponse:
    """Erases an example. The history keeps only its id."""
    examples.delete(row_id(id), by=request.auth)
    return HttpResponse(status=204)


def _examples(scope: Scope, found: Sequence[Example]) -> list[ExampleReply]:
    claims = naming.current(example.claim_id for example in found)
    return [
        ExampleReply(
            id=str(example.id),
            scope=str(Scope(scope.space, example.segment)),
            question=example.text,
            article=_article_id(claim := claims.get(example.claim_id or 0)),
            claim_id=claim.digest if claim else None,
            taught_at=example.taught_at,
        )
        for example in found
    ]


def _article_id(claim: Claim | None) -> str | None:
    """As the resolver's front matter has it."""
    return claim.key or claim.digest if claim else None
