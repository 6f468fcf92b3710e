"""Answers a routed request with one approved article, word for word, or with nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from django.db.models import Q
from django.utils import timezone
from pydantic import ConfigDict, Field, model_validator

from governance.actions import servings
from governance.db.prepared import Slot
from governance.db.snapshots import snapshot
from governance.queries.spaces import policy_book
from governance.queries.visibility import INTERNAL, briefable, quotable
from governance.rules.access import Caller
from governance.rules.fields import Input, Scope, Text
from governance.rules.policy import Policy
from governance.rules.states import Reach
from retrieval.index import postings
from retrieval.index.neighbours import Neighbours
from retrieval.resolver import example_sets, kept, matching, tallies, taught
from retrieval.resolver.articles import Article, articles
from retrieval.resolver.matching import Match
from retrieval.scoring.query import Purpose
from retrieval.scoring.shortlist import NEAREST_PASSAGES
from retrieval.search.concurrency import search_slot
from retrieval.search.pools import Filter, Pool
from retrieval.search.search import Scored
from retrieval.text import question

Abstention = Literal["no_match", "stale", "disputed", "unreviewed", "internal"]

UNPUBLISHED = (Reach.SCOPE_PROVISIONALLY, Reach.SCOPE)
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
    def texts_sent(self) -> str:
        return f"{self.subject}\n{(self._found or self).subject}\n{(self._found or self).body}"

    @property
    def searches(self) -> list[str]:
        found = self._found or self
        return question.searches(found.body, self.label, found.subject or self.subject)


@dataclass(frozen=True)
class Answer:
    # The best match. It may be quoted only if `abstained` is None.
    article: Article | None
    abstained: Abstention | None
    # The `k` nearest, best first, whether or not they reached `min_score`.
    hits: Sequence[Scored]
    # The search that found the article, or else the first.
    text: str
    match: Match
    policy: Policy

    @property
    def score(self) -> float:
        return self.hits[0].score if self.hits else 0

    @property
    def markdown(self) -> str | None:
        return self.article.markdown(self.score) if self.article and not self.abstained else None


def resolve(caller: Caller, scope: Scope, request: RoutedRequest) -> Answer:
    with search_slot():
        answer = choose(caller, scope, request.searches)
    count(caller.id, caller.membership(scope.space).space_id, request.label, answer, request.texts_sent)
    return answer


def count(actor_id: int | None, space_id: int, label: str, answer: Answer, message: str = "") -> None:
    """Notes the request for the statistics and, where policy says so, keeps its question."""
    article, outcome = answer.article, answer.abstained or tallies.SERVED
    claim_id = article.row.id if article else None
    if article and not answer.abstained:
        servings.count_served(actor_id, [article.row.id])
    is_newly_withheld = bool(article and answer.abstained and not article.row.withheld_at)
    tallies.add(space_id, label, outcome, claim_id, is_newly_withheld)
    if answer.policy.keep_questions_days:
        vector = example_sets.pack(answer.match.vector)
        asked = (space_id, answer.match.search.segment, answer.text, vector, message)
        kept.add(kept.Asked(*asked, outcome, claim_id, answer.score, timezone.now()))


@snapshot()
def choose(caller: Caller, scope: Scope, searches: Sequence[str]) -> Answer:
    """Leaves no trace, so it also serves for trying a request out."""
    membership = caller.membership(scope.space)
    book, space_id = policy_book(membership), membership.space_id
    policy, pool = book.of(scope.segment), quotable_pool(space_id, scope.segment)
    examples, example = example_sets.of(membership), None
    for text in searches if examples.examples else ():
        if example := examples.exact(question.asked(text), scope.segment):
            searches = [text]
            break
    tried: list[tuple[Match, list[Scored]]] = []
    for text in searches:
        match = matching.match(text, pool, policy.k)
        if example:
            hits = taught.by_own_example(match, example, pool, policy.k)
        elif examples.examples:
            hits = taught.by_examples_nearby(match, examples, pool, policy.k)
        else:
            hits = matching.best(match.search, match.scored(), policy.k)
        if hits and hits[0].score >= policy.min_score:
            [article] = articles(space_id, scope, [hits[0].row.id]).values()
            return Answer(article, article.withheld(timezone.now()), hits, text, match, policy)
        tried.append((match, hits))
    why = _why_no_article(match, pool, book.shuts_out_provisional(scope.segment), policy)
    match, hits = tried[0]
    return Answer(None, why, hits, searches[0], match, policy)


def quotable_pool(space_id: int, segment: str) -> Pool:
    pool = Pool(QUOTABLE, {"space": space_id, "segment": segment}, Neighbours(space_id))
    pool.require_indexed()
    return pool


@cache
def _unpublished(guarded: bool) -> Filter:
    def condition() -> Q:
        anyone = briefable(Slot("space"), Slot("segment", str), 0, "", "", guarded=guarded)
        return anyone & (Q(reach=Reach.SCOPE_PROVISIONALLY) | INTERNAL)

    return Filter(condition)


def _why_no_article(match: Match, approved: Pool, guarded: bool, policy: Policy) -> Abstention:
    """Only names the reason for a miss, so it looks no further than the neighbours at hand."""
    search = match.search
    if not postings.frequencies(search.among._replace(reaches=UNPUBLISHED), ())[1]:
        return "no_match"
    search = search.widened([Reach.CUSTOMERS, *UNPUBLISHED])
    pool = Pool(_unpublished(guarded), approved.values, approved.index)
    nearest = pool.checked(match.neighbours, NEAREST_PASSAGES)
    unpublished = [*nearest, *search.by_rare_words(pool, nearest)]
    hits = search.score([*match.found, *unpublished], Purpose.RESOLVER)
    for hit in matching.best(search, hits, policy.k)[:1]:
        if hit.score >= policy.min_score and any(each.row.id == hit.row.id for each in unpublished):
            return "internal" if hit.row.approved else "unreviewed"
    return "no_match"
