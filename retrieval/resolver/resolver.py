"""Answers a routed request with one approved article, word for word, or with nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from django.db.models import Q
from django.utils import timezone
from pydantic import ConfigDict, Field, model_validator

from governance.actions import servings
from governance.db.prepared import Slot
from governance.db.reading import snapshot
from governance.queries.spaces import policy_book
from governance.queries.visibility import briefable, quotable
from governance.rules.access import Caller
from governance.rules.fields import Input, Scope, Text
from governance.rules.policy import Policy
from governance.rules.states import Reach
from retrieval.index import postings
from retrieval.index.chroma import Near
from retrieval.index.neighbours import Neighbours
from retrieval.resolver import tallies
from retrieval.resolver.articles import Article, articles
from retrieval.scoring.query import Purpose
from retrieval.scoring.shortlist import NEAREST_PASSAGES, choice
from retrieval.search.concurrency import search_slot
from retrieval.search.pools import Filter, Found, Pool
from retrieval.search.search import Scored, Search
from retrieval.text import question

Abstention = Literal["no_match", "stale", "disputed", "unreviewed"]

QUOTABLE = Filter(lambda: quotable(Slot("space"), Slot("segment", str)))


class Message(Input):
    model_config = ConfigDict(extra="ignore")

    subject: Text = ""
    body: Text = Field("", description="What the customer wrote")


class RoutedRequest(Message):
    """The message is `body`, at the top or inside `message` or `payload`. Other keys are ignored."""

    label: Text = Field("", description="The request's category, if it has one")
    message: Message | None = None
    payload: Message | None = None

    @model_validator(mode="before")
    @classmethod
    def _ignore_other_shapes(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            k: v for k, v in data.items() if k not in ("message", "payload") or isinstance(v, dict | Message)
        }

    @model_validator(mode="after")
    def _has_a_message(self) -> "RoutedRequest":
        if not self._found:
            raise ValueError("Send the message as body, or as body inside message or payload")
        return self

    @property
    def _found(self) -> Message | None:
        return next((part for part in (self, self.message, self.payload) if part and part.body.strip()), None)

    @property
    def searches(self) -> list[str]:
        found = self._found or self
        return question.searches(found.body, self.label, found.subject or self.subject)


@dataclass(frozen=True)
class Answer:
    # The best match. It may be quoted only if `abstained` is None.
    article: Article | None
    score: float
    abstained: Abstention | None
    # The `k` nearest, best first, whether or not they reached `min_score`.
    hits: Sequence[Scored] = field(default=())

    @property
    def markdown(self) -> str | None:
        return self.article.markdown(self.score) if self.article and not self.abstained else None


def resolve(caller: Caller, scope: Scope, request: RoutedRequest) -> Answer:
    with search_slot():
        answer = choose(caller, scope, request.searches)
    count(caller.id, caller.membership(scope.space).space_id, request.label, answer)
    return answer


def count(actor_id: int | None, space_id: int, label: str, answer: Answer) -> None:
    article = answer.article
    if article and not answer.abstained:
        servings.count_served(actor_id, [article.row.id])
    is_newly_withheld = bool(article and answer.abstained and not article.row.withheld_at)
    tallies.add(
        space_id,
        label,
        answer.abstained or tallies.SERVED,
        article.row.id if article else None,
        is_newly_withheld,
    )


@snapshot()
def choose(caller: Caller, scope: Scope, searches: Sequence[str]) -> Answer:
    """Leaves no trace, so it also serves for trying a request out."""
    membership = caller.membership(scope.space)
    book, space_id = policy_book(membership), membership.space_id
    policy = book.of(scope.segment)
    pool = Pool(QUOTABLE, {"space": space_id, "segment": scope.segment}, Neighbours(space_id))
    pool.require_indexed()
    hits: list[Scored] = []
    for text in searches:
        search = Search(text, space_id, scope.segment, [Reach.CUSTOMERS])
        neighbours, found = _shortlist(search, pool, policy.k)
        if respelt := search.respelt(found):
            search = respelt
            neighbours, found = _shortlist(search, pool, policy.k)
        hits = _best(search, found, policy.k)
        if hits and hits[0].score >= policy.min_score:
            [article] = articles(space_id, scope, [hits[0].row.id]).values()
            return Answer(article, hits[0].score, article.withheld(timezone.now()), hits)
    guarded = book.shuts_out_provisional(scope.segment)
    unreviewed = _provisional_would_match(search, pool, neighbours, found, guarded, policy)
    return Answer(None, hits[0].score if hits else 0, "unreviewed" if unreviewed else "no_match", hits)


def _shortlist(search: Search, pool: Pool, k: int) -> tuple[list[Near], list[Found]]:
    neighbours = pool.neighbours(search.vector, max(NEAREST_PASSAGES, k))
    nearest = pool.nearest(search.vector, NEAREST_PASSAGES, first=neighbours)
    # `k` counts articles, and a few long ones may hold all of those passages.
    if len(nearest) == NEAREST_PASSAGES and len({hit.row.id for hit in nearest}) < k:
        nearest += pool.nearest(search.vector, k, per_claim=1, first=neighbours)
    return neighbours, nearest + search.by_rare_words(pool, nearest)


def _best(search: Search, found: Sequence[Found], k: int) -> list[Scored]:
    hits = search.score(found, Purpose.RESOLVER)
    places = choice(search.query, [hit.candidate for hit in hits], [hit.score for hit in hits], k)
    return [hits[place] for place in places]


@cache
def _provisional(guarded: bool) -> Filter:
    def condition() -> Q:
        anyone = briefable(Slot("space"), Slot("segment", str), 0, "", "", guarded=guarded)
        return anyone & Q(reach=Reach.SCOPE_PROVISIONALLY)

    return Filter(condition)


def _provisional_would_match(
    search: Search,
    approved: Pool,
    neighbours: list[Near],
    found: list[Found],
    guarded: bool,
    policy: Policy,
) -> bool:
    """Only names the reason for a miss, so it looks no further than the neighbours at hand."""
    if not postings.frequencies(search.among._replace(reaches=[Reach.SCOPE_PROVISIONALLY]), ())[1]:
        return False
    search = search.widened([Reach.CUSTOMERS, Reach.SCOPE_PROVISIONALLY])
    pool = Pool(_provisional(guarded), approved.values, approved.index)
    nearest = pool.checked(neighbours, NEAREST_PASSAGES)
    best = _best(search, [*found, *nearest, *search.by_rare_words(pool, nearest)], policy.k)[:1]
    return any(not hit.row.approved and hit.score >= policy.min_score for hit in best)
