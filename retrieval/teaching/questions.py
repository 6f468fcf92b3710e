"""The kept and reported questions: which to teach next, and when they go."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.utils import timezone

from governance.db.erasing import rewrite_database
from governance.db.writing import writing
from governance.errors import NotFound
from governance.queries.spaces import Spaces, policy_book
from governance.rules.access import Caller
from governance.rules.fields import Scope
from governance.rules.policy import PolicyBook
from retrieval.models import Example, Feedback, PendingErasure, Question
from retrieval.resolver import example_sets, kept
from retrieval.scoring.calibration import log_odds_of

FEEDBACK_KEPT_FOR = timedelta(days=30)
# Only this many of the most doubtful questions are compared with the examples and with each other.
MOST_COMPARED = 1500
# With a day as the promise, this leaves time for a try that fails.
ERASE_EVERY = timedelta(hours=20)


def open_feedback() -> QuerySet[Feedback]:
    return Feedback.objects.filter(at__gt=timezone.now() - FEEDBACK_KEPT_FOR)


def reported_wrong(caller: Caller, space: str) -> int:
    """How many questions wait with such a report."""
    space_id = caller.membership(space, "reviewer").space_id
    reports = open_feedback().filter(question__space_id=space_id, verdict="wrong")
    return reports.values("question_id").distinct().count()


def _is_reported() -> Exists:
    return Exists(open_feedback().filter(question=OuterRef("pk")))


def _unexpired(book: PolicyBook) -> Q:
    """By the policy as it now is, so that a shorter period applies at once."""
    own = [segment for segment in book.values if segment]
    alive = Q(_is_reported())
    for segment in ("", *own):
        if days := book.of(segment).keep_questions_days:
            here = Q(segment=segment) if segment else ~Q(segment__in=own)
            alive |= here & Q(count__gt=0, asked_at__gt=timezone.now() - timedelta(days))
    return alive


def its_example() -> QuerySet[Example]:
    """For a subquery of questions."""
    applies = Q(segment="") | Q(segment=OuterRef("segment"))
    return Example.objects.filter(applies, space_id=OuterRef("space_id"), key=OuterRef("key"))


def visible(caller: Caller, scope: Scope) -> QuerySet[Question]:
    """A space's questions include those of its segments."""
    membership = caller.membership(scope.space, "reviewer")
    questions = Question.objects.filter(_unexpired(policy_book(membership)), space_id=membership.space_id)
    return questions.filter(segment=scope.segment) if scope.segment else questions


def waiting(caller: Caller, scope: Scope) -> QuerySet[Question]:
    """Those that are untaught, or were reported since they were taught."""
    return visible(caller, scope).filter(_is_reported() | ~Exists(its_example()))


def with_feedback(questions: QuerySet[Question]) -> QuerySet[Question]:
    reports = open_feedback().select_related("reporter").order_by("-at")
    return questions.defer("vector").select_related("space").prefetch_related(Prefetch("feedback", reports))


def most_useful(caller: Caller, scope: Scope, limit: int) -> list[Question]:
    """Reported ones first. Then those that score near the floor, and are unlike the examples and each other."""
    membership = caller.membership(scope.space, "reviewer")
    questions, book = waiting(caller, scope), policy_book(membership)
    reports = open_feedback().filter(question__in=visible(caller, scope)).order_by("-verdict", "at")
    chosen = list(dict.fromkeys(reports.values_list("question_id", flat=True)))[:limit]
    rows = list(questions.values_list("id", "segment", "score", "count")) if len(chosen) < limit else []
    worth = {pk: _worth(score, book.of(segment).min_score, count) for pk, segment, score, count in rows}
    ids = chosen + sorted(worth.keys() - chosen, key=lambda pk: (-worth[pk], pk))[:MOST_COMPARED]
    if len(ids) > len(chosen):
        stored = Question.objects.filter(id__in=ids).values_list("id", "vector", "model")
        packed = {pk: (vector, model) for pk, vector, model in stored}
        vectors = example_sets.unpack([packed.get(pk, ("", "")) for pk in ids])
        known = np.concatenate([example_sets.of(membership).vectors, vectors[: len(chosen)]])
        nearest = (vectors @ known.T).max(axis=1, initial=0)
        values = np.array([worth.get(pk, 0) for pk in ids])
        is_taken = np.arange(len(ids)) < len(chosen)
        while len(chosen) < min(limit, len(ids)):
            place = int(np.where(is_taken, -1, values * (1 - nearest)).argmax())
            chosen.append(ids[place])
            is_taken[place] = True
            nearest = np.maximum(nearest, vectors @ vectors[place])
    found = with_feedback(Question.objects.all()).in_bulk(chosen)
    return [found[pk] for pk in chosen if pk in found]


def _worth(score: float, floor: float, count: int) -> float:
    distance = log_odds_of(score) - log_odds_of(min(max(floor, 0.05), 0.95))
    return float((1 + np.log(max(count, 1)) / 4) / (1 + np.cosh(distance)))


def delete(question_id: int, *, by: Caller) -> None:
    with writing():
        question = Question.objects.filter(id=question_id, space_id__in=by.holders_space_ids()).first()
        if not question:
            raise NotFound("There is no question with this id in your spaces.")
        by.membership(question.space.name, "reviewer")
        kept.erase(Question.objects.filter(id=question_id))


def forget_expired() -> Iterator[None]:
    old = Feedback.objects.filter(at__lte=timezone.now() - FEEDBACK_KEPT_FOR)
    if old.exists():
        with writing():
            kept.erase(old)
    for space_id in list(Question.objects.values_list("space_id", flat=True).distinct()):
        expired = Question.objects.filter(~_unexpired(Spaces().book(space_id)), space_id=space_id)
        if expired.exists():
            with writing():
                kept.erase(expired)
        yield


def erase_from_disk() -> None:
    """Deleted rows can leave copies in the database's files. Rewriting those stalls writers, so it is done seldom."""
    if not (pending := PendingErasure.objects.first()):
        return
    rewrite_database()
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            tables = ", ".join(model._meta.db_table for model in (Question, Feedback, Example))
            cursor.execute(f"VACUUM (FULL, SKIP_LOCKED) {tables}")
    with writing():
        PendingErasure.objects.filter(stamp=pending.stamp).delete()
