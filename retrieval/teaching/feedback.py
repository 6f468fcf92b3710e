"""Any member's word on an answer. It goes to reviewers, and changes nothing that is served."""

from typing import Literal

from django.utils import timezone
from pydantic import Field

from governance.db.writing import writing
from governance.errors import Invalid, RateLimited
from governance.rules.access import Caller
from governance.rules.fields import FilledText, Identifier, Input, Scope, ScopeName, Text
from retrieval.index import embedding
from retrieval.models import Feedback, Question
from retrieval.resolver import kept, resolver
from retrieval.resolver.example_sets import pack
from retrieval.resolver.tallies import SERVED
from retrieval.teaching import examples, naming, questions
from retrieval.text.masking import masked, question_key, without_passwords

MAX_WAITING = 100
NOTE_CHARACTERS = 1000


class Report(Input):
    scope: ScopeName
    body: FilledText = Field(description="What the customer wrote")
    served: Identifier | None = Field(
        None, description="The `article_id` that was served, or null for nothing"
    )
    verdict: Literal["right", "wrong"]
    note: Text = Field("", max_length=NOTE_CHARACTERS)


def give(report: Report, *, by: Caller) -> tuple[str, Feedback]:
    """Returns the question as it was masked. A member's second report of one question replaces its first."""
    scope = Scope.parse(report.scope)
    space_id, now = by.membership(scope.space).space_id, timezone.now()
    report.refuse_secrets()
    claim_id = naming.claims_named(by, scope, [report.served or ""]).get(report.served or "")
    if report.served and not claim_id:
        raise Invalid.about("served", naming.UNKNOWN)
    if not (text := examples.storable(report.body, space_id)):
        raise Invalid.about("body", examples.NO_TEXT)
    answer = resolver.choose(by, scope, [text])
    new = {
        "text": text,
        "count": 0,
        "asked_at": now,
        "outcome": SERVED if claim_id else "no_match",
        "claim_id": claim_id,
        "score": next((hit.score for hit in answer.hits if claim_id in (None, hit.row.id)), 0),
        "vector": pack(answer.match.vector),
        "model": embedding.embedder().identity,
    }
    note = masked(without_passwords(report.note.strip()))
    with writing():
        place = {"space_id": space_id, "segment": scope.segment, "key": question_key(text)}
        question, _ = Question.objects.get_or_create(**place, defaults=new)
        own = questions.open_feedback().filter(question__space_id=space_id, reporter_id=by.id or 0)
        if own.exclude(question=question).count() >= MAX_WAITING:
            raise RateLimited(
                f"{MAX_WAITING} of your reports wait for reviewers in this space. Send more once they have "
                "checked some.",
                3600,
            )
        kept.erase(Feedback.objects.filter(question=question, reporter_id=by.id or 0))
        given = Feedback.objects.create(
            question=question,
            reporter_id=by.id or 0,
            claim_id=claim_id,
            verdict=report.verdict,
            note=note,
            at=now,
        )
        kept.trim(space_id)
    return text, given
