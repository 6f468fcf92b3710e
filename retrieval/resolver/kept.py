"""Keeps what was asked, where policy says so. All the work is done after the request has its reply."""

from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from governance.db.buffering import BufferedCounts
from governance.db.writing import insert_values, writing
from governance.models.spaces import new_stamp
from governance.rules.screening import find_secret
from retrieval.index import embedding
from retrieval.index.embedding import Vectors
from retrieval.models import Feedback, PendingErasure, Question
from retrieval.resolver.example_sets import pack
from retrieval.scoring.adjustment import vector_of
from retrieval.scoring.query import Query
from retrieval.terms import search_terms
from retrieval.text.masking import masked, question_key, without_passwords
from retrieval.text.question import asked

MAX_QUESTIONS = 5000
# While a long write holds up the store, further questions are not kept.
MOST_WAITING = 2000
_LATEST = ("outcome", "claim_id", "score", "asked_at", "vector", "model")
_IF_KNOWN = (
    f"ON CONFLICT (space_id, segment, key) DO UPDATE SET count = {Question._meta.db_table}.count + 1, "
    + ", ".join(f"{column} = excluded.{column}" for column in _LATEST)
)


class Asked(NamedTuple):
    space_id: int
    segment: str
    # What was searched for, and its vector.
    search: str
    vector: str
    # The whole message, since a credential may reach beyond the question.
    message: str
    outcome: str
    claim_id: int | None
    score: float
    at: datetime


class _Buffer(BufferedCounts[Asked]):
    def flush(self) -> None:
        """Screens and embeds before it takes the write lock. An outage loses that moment's questions."""
        with self._guard:
            waiting, self._counts = self._counts, Counter()
        self._store(waiting)

    @property
    def is_full(self) -> bool:
        return len(self._counts) >= MOST_WAITING


def _store(waiting: Counter[Asked]) -> None:
    rows = []
    for each in waiting.elements():
        question = asked(each.search)
        if (
            not question
            or find_secret(f"{each.search}\n{each.message}")
            or without_passwords(question) != question
        ):
            continue
        text = masked(question)
        # The request's own vector would still show its label, and something of what was masked.
        vector = each.vector if text == each.search else pack(vector_for(text))
        at = connection.ops.adapt_datetimefield_value(each.at)
        latest = (each.outcome, each.claim_id, each.score, at, vector, embedding.embedder().identity)
        rows.append((each.space_id, each.segment, question_key(text), text, 1, *latest))
    if rows:
        with writing():
            insert_values(
                Question, ("space_id", "segment", "key", "text", "count", *_LATEST), rows, _IF_KNOWN
            )
            for space_id in {row[0] for row in rows}:
                trim(space_id)


_buffer = _Buffer(_store)
flush = _buffer.flush


def add(question: Asked) -> None:
    if not _buffer.is_full:
        _buffer.add([question])


def vector_for(text: str) -> Vectors:
    embedder = embedding.embedder()
    return vector_of(
        Query(text, search_terms(text), {}, 0, embedder.familiarity(text)), embedder.embed([text])[0]
    )


def trim(space_id: int) -> None:
    """Past the limit, those that were last asked longest ago go first, and reported ones stay."""
    questions = Question.objects.filter(space_id=space_id)
    if (surplus := questions.count() - MAX_QUESTIONS) > 0:
        unreported = questions.filter(~Exists(Feedback.objects.filter(question=OuterRef("pk"))))
        erase(Question.objects.filter(id__in=unreported.order_by("asked_at").values("id")[:surplus]))


def erase(rows: QuerySet[Any]) -> None:
    """Deletes rows that hold customers' words, and notes that the database's files are to be rewritten."""
    if rows.only("id").delete()[0]:
        PendingErasure.objects.update_or_create(id=1, defaults={"stamp": new_stamp()})
