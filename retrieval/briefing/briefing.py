"""Chooses and ranks the claims that bear on a task."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import Field

from governance.actions import servings
from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.db.snapshots import snapshot
from governance.models import Claim, Tag
from governance.queries.linked import objectors_of
from governance.queries.recalls import Recalled, for_a_briefing
from governance.queries.spaces import policy_book
from governance.queries.visibility import SHARED, briefable
from governance.rules.access import Caller
from governance.rules.fields import FilledText, Identifier, Input, Refs, Scope, ScopeName, Topics
from governance.rules.freshness import freshness_factor
from governance.rules.states import LIVE_REACHES, Reach, State
from governance.rules.uris import source_of
from retrieval import models
from retrieval.briefing import fitting, markdown
from retrieval.briefing.fitting import Contender, Item, Ranked
from retrieval.briefing.long_tasks import telling_sentences
from retrieval.briefing.named import named_in
from retrieval.briefing.on_topic import is_on_topic
from retrieval.index.neighbours import Neighbours
from retrieval.retrievers import BRIEFING_FLOOR, best_passage
from retrieval.scoring.query import Purpose
from retrieval.search.concurrency import search_slot
from retrieval.search.pools import EVERY_COPY, RANKING_COLUMNS, Filter, Pool, RankingRow
from retrieval.search.search import Scored, Search
from retrieval.text.question import MAX_SEARCH_CHARACTERS

MAX_ITEMS = 50
DEFAULT_CHARACTERS = {"json": 12_000, "markdown": 4_500}
REF_RELEVANCE = 0.5
UNAPPROVED_SHARE = 0.5
HITS_A_CLAIM = 2
LEAST_PASSAGES = 24
MAX_TAGGED = 500
MAX_CONFLICTS = 500
# Shared words do not lift a passage from this far away to the floor, unless they are rare and find it anyway.
LEAST_COSINE = BRIEFING_FLOOR / 2


class Task(Input):
    scope: ScopeName
    task: FilledText = Field(description="What you are about to do, in a sentence or a few words")
    topics: Topics = Field([], description="Claims with these topics are included")
    refs: Refs = Field([], description="URIs of the artifacts you are working on")
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 12
    format: Literal["json", "markdown"] = Field(
        "json", description="Markdown is compact, for a model to read"
    )
    max_chars: Annotated[int, Field(ge=1, le=1_000_000)] | None = Field(
        None,
        description="Bounds the whole of the Markdown (4,500), or the text of all items in JSON (12,000)",
    )
    session: Identifier = Field("", description="Also use your claims that are private to this session")
    shared: bool = Field(False, description="Also use what other spaces share")


@dataclass(frozen=True)
class Briefing:
    items: list[Item]
    conflicts: list[str]
    recalls: list[Recalled]
    # If that was the format asked for.
    markdown: str | None = None


class _Filters:
    """What one kind of scope may be briefed on, and the parts of that which get a search of their own."""

    def __init__(self, guarded: bool) -> None:
        def served() -> Q:
            slots = (
                Slot("space"),
                Slot("segment", str),
                Slot("actor"),
                Slot("name", str),
                Slot("session", str),
            )
            return briefable(*slots, guarded=guarded)

        def tagged(also: Q) -> QuerySet[Any, Any]:
            tags = Q(
                tags__space_id=Slot("space"),
                tags__kind=Slot("kind", str),
                tags__value__in=Slots("values", str),
            )
            rows = Claim.objects.filter(tags, checked(served() & also))
            return rows.values_list("id", "digest", *RANKING_COLUMNS)[:MAX_TAGGED]

        approved_reaches = (Reach.SOME, Reach.SCOPE, Reach.CUSTOMERS)
        self.served = Filter(served)
        self.approved = Filter(lambda: served() & Q(reach__in=approved_reaches, approved=True))
        self.disputed = Filter(
            lambda: Q(checked(served()), space_id=Slot("space"), settled_state=State.DISPUTED),
            copies=EVERY_COPY,
        )
        self.tagged = Prepared(lambda: tagged(Q()))
        self.tagged_and_judged = Prepared(lambda: tagged(Q(approved=True) | Q(settled_state=State.DISPUTED)))
        self.served_or_shared = Filter(lambda: served() | SHARED)


_filters = cache(_Filters)
SHARED_FILTER = Filter(lambda: SHARED, shared=True)


def brief(caller: Caller, task: Task) -> Briefing:
    found = choose(caller, task)
    servings.count_served(caller.id, [item.row.id for item in found.items])
    servings.note_told(caller, [recall.event_id for recall in found.recalls])
    return found


def choose(caller: Caller, task: Task) -> Briefing:
    """Leaves no trace, so it also serves for trying a task out."""
    with search_slot(), snapshot():
        return _brief(caller, task)


def _brief(caller: Caller, task: Task) -> Briefing:
    scope = Scope.parse(task.scope)
    membership = caller.membership(scope.space)
    space_id, now = membership.space_id, timezone.now()
    filters = _filters(policy_book(membership).shuts_out_provisional(scope.segment))
    values = {
        "space": space_id,
        "segment": scope.segment,
        "actor": caller.id,
        "name": caller.name,
        "session": task.session,
    }
    ranked = {place.row.id: place for place in _matching(task, space_id, scope.segment, filters, values, now)}
    for kind, tags, least in (
        (Tag.Kind.REF, [source_of(ref) for ref in task.refs], REF_RELEVANCE),
        (Tag.Kind.TOPIC, task.topics, BRIEFING_FLOOR),
    ):
        for row in _tagged(filters, values, kind, tags):
            ranked[row.id] = _asked_for(ranked.get(row.id), row, least, now)

    order = sorted(ranked.values(), key=attrgetter("order"))
    places = fitting.in_full(_places(order, task.limit), filters.served_or_shared, values, now)
    conflicts = [entry.row.digest for entry in order if entry.row.contradictions]
    max_chars = task.max_chars or DEFAULT_CHARACTERS[task.format]
    recalls = for_a_briefing(caller, space_id, task.session, now)
    if task.format == "json":
        told, size = fitting.fit_recalls(recalls, max_chars // 3 if places else max_chars)
        return Briefing(fitting.fit(places, max_chars - size), conflicts, told)
    objectors = objectors_of(caller, [place.row for place in places])
    text, shown, told = markdown.write(places, conflicts, objectors, recalls, space_id, max_chars, now)
    return Briefing(shown, conflicts, told, text)


def _matching(
    task: Task, space_id: int, segment: str, filters: _Filters, values: Mapping[str, Any], now: datetime
) -> list[Contender]:
    """The claims that the task's words lead to."""
    opening = " ".join([task.task[:MAX_SEARCH_CHARACTERS], *task.topics])
    searches = [first := Search(opening, space_id, segment, LIVE_REACHES)]
    if len(task.task) > MAX_SEARCH_CHARACTERS:
        sentences = telling_sentences(task.task, first.among)
        searches += [Search(sentence, space_id, segment, LIVE_REACHES) for sentence in sentences]
    served = Pool(filters.served, values, Neighbours(space_id))
    served.require_indexed()
    results = [(search, _hits(search, served, filters, task)) for search in searches]
    named = named_in(task.task, first, served, [hit for _, hits in results for hit in hits])

    ranked: dict[int, Contender] = {}
    for search, hits in results:
        relevant = _above_floor(hits)
        if (named and search is first) or is_on_topic(search.query, relevant, len(searches)):
            for hit in relevant:
                if hit.row.id not in ranked or ranked[hit.row.id].relevance < hit.score:
                    passage = best_passage(search.query, hit.candidate).text
                    ranked[hit.row.id] = _ranked(hit.row, hit.score, now)._replace(
                        passage=passage, matched=[each.text for each in hit.candidate.passages]
                    )
    for each in named:
        known = ranked.get(each.row.id)
        relevance = (1 + (known.relevance if known else 0)) / 2 if each.by_code else 1.0
        place = _asked_for(known, each.row, relevance, now)
        ranked[each.row.id] = place._replace(named=each.exactness, passage=each.passage or place.passage)
    return list(ranked.values())


def _hits(search: Search, served: Pool, filters: _Filters, task: Task) -> list[Scored]:
    index, values = served.index, served.values
    wanted = max(LEAST_PASSAGES, HITS_A_CLAIM * task.limit)
    neighbours = served.neighbours(search.vector, wanted)
    nearest = served.nearest(search.vector, wanted, HITS_A_CLAIM, neighbours)
    found = nearest + search.by_rare_words(served, nearest)
    if task.shared:
        shared = Pool(SHARED_FILTER, {}, Neighbours(models.SHARED))
        shared.require_indexed()
        found += shared.nearest(search.vector, wanted, HITS_A_CLAIM)
    hits = search.score(found, Purpose.BRIEFING)
    relevant = _above_floor(hits)

    # If even the last passage was relevant, so may be others, and two kinds of claim must not be missed.
    if len(nearest) == wanted and any(hit.row.id == nearest[-1].row.id for hit in relevant):
        disputed = Pool(filters.disputed, values, index, LEAST_COSINE)
        more = disputed.nearest_of_few(search.vector, MAX_CONFLICTS, 1)
        if sum(hit.row.approved for hit in relevant) < task.limit / 2:
            approved = Pool(filters.approved, values, index, LEAST_COSINE)
            more += approved.nearest(search.vector, task.limit + 1, HITS_A_CLAIM, neighbours)
        known = {hit.row.id for hit in relevant}
        hits += search.score([hit for hit in more if hit.row.id not in known], Purpose.BRIEFING)
    return hits


def _above_floor(hits: Iterable[Scored]) -> list[Scored]:
    return [hit for hit in hits if hit.score >= BRIEFING_FLOOR]


def _tagged(filters: _Filters, values: Mapping[str, Any], kind: str, tags: Sequence[str]) -> list[RankingRow]:
    rows = filters.tagged(kind=str(kind), values=tags, **values) if tags else []
    return (
        rows + filters.tagged_and_judged(kind=str(kind), values=tags, **values)
        if len(rows) == MAX_TAGGED
        else rows
    )


def _ranked(row: RankingRow, relevance: float, now: datetime) -> Contender:
    trust = row.confidence * (1 if row.approved else UNAPPROVED_SHARE)
    return Ranked(
        row, relevance, relevance * trust * freshness_factor(row.last_confirmed, row.horizon_days, now)
    )


def _asked_for(known: Contender | None, row: RankingRow, least: float, now: datetime) -> Contender:
    raised = _ranked(row, max(least, known.relevance if known else 0), now)
    return (known or raised)._replace(relevance=raised.relevance, score=raised.score, asked_for=True)


def _places(order: Sequence[Contender], limit: int) -> list[Contender]:
    """Who gets a place, in order of their right to it: approved claims have first call on half the places."""
    first = [entry for entry in order[:1] if entry.named]
    # A second claim with the same passage says nothing new, so it gets only a place that is left over.
    earliest = {entry.passage: entry.row.id for entry in reversed(order) if entry.passage}
    order = sorted(order, key=lambda entry: earliest.get(entry.passage, entry.row.id) != entry.row.id)
    reserved = [entry for entry in order if entry.row.approved][: math.ceil(limit / 2)]
    return list({entry.row.id: entry for entry in (*first, *reserved, *order)}.values())[:limit]
