"""Fits the chosen claims into a briefing's size. Nothing is reworded: text is whole, or marked as cut."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import F, QuerySet
from django.db.models.functions import Left

from governance.db.prepared import Prepared, Slots, checked
from governance.models import Claim
from retrieval.retrievers import best_passage
from retrieval.scoring.query import Query
from retrieval.search.pools import Filter
from retrieval.search.search import Scored
from retrieval.text.passages import split

WHOLE_CHARACTERS = 1200
SIDE_CHARACTERS = 300
SIDE_ENTRIES = 5
SIDE_TEXTS = ("title", "subject", "limitations", "provenance", "future_use")


class Ranked(NamedTuple):
    row: Any
    relevance: float
    score: float
    # None for a claim that was found by a ref or a topic alone.
    hit: Scored | None


@dataclass(frozen=True)
class Item:
    row: Any
    relevance: float
    score: float
    statement: str
    excerpt: bool
    # The other text fields, shortened; one that did not fit is absent.
    side: dict[str, Any]


@cache
def _details(allowed: Filter) -> Prepared:
    def build() -> QuerySet[Any, Any]:
        rows = Claim.objects.filter(checked(allowed.condition()), id__in=Slots("ids")).annotate(
            opening=Left("statement", WHOLE_CHARACTERS + 1),
            space_name=F("space__name"),
            author_name=F("author__name"),
        )
        return rows.values_list(
            *("id", "digest", "space_id", "space_name", "segment", "author_name", "kind", "key"),
            *("audience", "approved", "self_approved", "settled_state", "next_state_at", "next_state"),
            *("confidence", "corroborations", "contradictions", "last_confirmed", "last_reviewed"),
            *("horizon_days", "doubted_at", "freshness_mode", "predecessor_id", "superseded_by_id"),
            *("freshness_days", "epistemic_status", "sensitivity", "topics", "refs", "opening", *SIDE_TEXTS),
        )

    return Prepared(build)


def assemble(
    places: Sequence[Ranked], query: Query, allowed: Filter, values: Mapping[str, Any], max_chars: int
) -> list[Item]:
    """Gives out the characters in the order of `places`, and returns the items best first."""
    if not places:
        return []
    rows = {row.id: row for row in _details(allowed)(ids=[place.row.id for place in places], **values)}
    items: list[Item] = []
    room = max_chars
    for place in (place for place in places if place.row.id in rows):
        row = rows[place.row.id]
        side = _side(row)
        statement, side_size = row.opening, _size(side)
        if len(statement) > min(WHOLE_CHARACTERS, room - side_size):
            statement = (
                best_passage(query, place.hit.candidate).text if place.hit else split("", statement)[0].text
            )
        if len(statement) + side_size > room:
            if items:
                continue
            # A relevant claim is better cut short than left out of an otherwise empty briefing.
            statement, side, side_size = statement[:room], {}, 0
        room -= len(statement) + side_size
        is_whole = len(row.opening) <= WHOLE_CHARACTERS and statement.strip() == row.opening.strip()
        items.append(Item(row, place.relevance, place.score, statement, not is_whole, side))
    return sorted(items, key=lambda item: -item.score)


def _side(row: Any) -> dict[str, Any]:
    side: dict[str, Any] = {name: _clipped(getattr(row, name)) for name in SIDE_TEXTS}
    side["topics"] = [_clipped(topic) for topic in row.topics[:SIDE_ENTRIES]]
    side["refs"] = [ref for ref in row.refs[:SIDE_ENTRIES] if len(ref) <= SIDE_CHARACTERS]
    return side


def _clipped(text: str) -> str:
    return text if len(text) <= SIDE_CHARACTERS else text[: SIDE_CHARACTERS - 1] + "…"


def _size(side: Mapping[str, Any]) -> int:
    return sum(len(value) if isinstance(value, str) else sum(map(len, value)) for value in side.values())
