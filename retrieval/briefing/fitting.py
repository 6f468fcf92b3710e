"""Reads the chosen claims, and fits them into the size of a briefing in JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from django.db.models import F, Q, QuerySet

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.models import Claim
from governance.queries.recalls import Recalled
from retrieval.briefing.excerpts import GAP, excerpt
from retrieval.search.pools import Filter, RankingRow
from retrieval.text.passages import PASSAGE_CHARACTERS, split, without_image_data

WHOLE_CHARACTERS = 1200
# An excerpt passes WHOLE_CHARACTERS only to keep its code whole.
MAX_EXCERPT_CHARACTERS = 3000
SIDE_CHARACTERS = 300
SIDE_ENTRIES = 5
SIDE_TEXTS = ("title", "subject", "limitations", "provenance", "future_use")


class ItemRow(RankingRow, Protocol):
    space_id: int
    space_name: str
    segment: str
    author_name: str
    kind: str
    key: str
    reach: int
    audience: str
    self_approved: bool
    settled_state: str
    next_state_at: datetime | None
    next_state: str
    corroborations: int
    last_reviewed: datetime | None
    doubted_at: datetime | None
    doubting_change_id: int | None
    freshness_mode: str
    freshness_days: int | None
    predecessor_id: int | None
    superseded_by_id: int | None
    epistemic_status: str
    sensitivity: str
    topics: list[str]
    refs: list[str]
    statement: str
    title: str
    subject: str
    limitations: str
    provenance: str
    future_use: str


Row = TypeVar("Row", bound=RankingRow)


class Ranked(NamedTuple, Generic[Row]):
    row: Row
    relevance: float
    score: float
    # What matched best. Blank for a claim that was found by a name, a ref or a topic alone.
    passage: str = ""
    # Above 0 if the task names the claim, and the higher the more exactly.
    named: int = 0
    # The task names it, or has one of its refs or topics.
    asked_for: bool = False
    # Every passage that the search found.
    matched: Sequence[str] = ()

    @property
    def order(self) -> tuple[int, float, int]:
        return -self.named, -self.score, self.row.id

    def passages_in(self, text: str) -> list[str]:
        """Best first. Its opening stands for a claim that no passage led to."""
        best = self.passage or split("", text[: 2 * PASSAGE_CHARACTERS])[0].text
        return list(dict.fromkeys([best, *self.matched]))


Contender = Ranked[RankingRow]
Place = Ranked[ItemRow]


@dataclass(frozen=True)
class Item:
    row: ItemRow
    relevance: float
    score: float
    statement: str
    # The other text fields, shortened; one that did not fit is absent.
    side: dict[str, Any]

    @property
    def excerpt(self) -> bool:
        return self.statement.strip() != self.row.statement.strip()


@cache
def _details(allowed: Filter) -> Prepared:
    def build() -> QuerySet[Any, Any]:
        unexpired = Q(expires_at=None) | Q(expires_at__gt=Slot("now", datetime))
        rows = Claim.objects.filter(checked(allowed.condition() & unexpired), id__in=Slots("ids")).annotate(
            space_name=F("space__name"), author_name=F("author__name")
        )
        return rows.values_list(*RankingRow.__annotations__, *ItemRow.__annotations__)

    return Prepared(build)


def in_full(
    places: Sequence[Contender], allowed: Filter, values: Mapping[str, Any], now: datetime
) -> list[Place]:
    """The same places with whole rows, less any that has expired and that no worker has retired yet."""
    ids = [place.row.id for place in places]
    rows = {row.id: row for row in _details(allowed)(ids=ids, now=now, **values)} if ids else {}
    return [Ranked(rows[pk], *place[1:]) for pk, place in zip(ids, places, strict=True) if pk in rows]


def fit(places: Sequence[Place], room: int) -> list[Item]:
    """Gives out the characters in the order of `places`, and returns the items best first."""
    items: list[tuple[Place, Item]] = []
    for place in places:
        side = _side(place.row)
        statement, side_size = without_image_data(place.row.statement), _size(side)
        if len(statement) > min(WHOLE_CHARACTERS, room - side_size):
            statement = excerpt(
                statement, place.passages_in(statement)[0], min(MAX_EXCERPT_CHARACTERS, room - side_size)
            )
        if len(statement) + side_size > room:
            if items or not room:
                continue
            # A relevant claim is better cut short than left out of an otherwise empty briefing.
            statement, side, side_size = statement[:room], {}, 0
        room -= len(statement) + side_size
        items.append((place, Item(place.row, place.relevance, place.score, statement, side)))
    return [item for _, item in sorted(items, key=lambda pair: pair[0].order)]


def fit_recalls(recalls: Sequence[Recalled], room: int) -> tuple[list[Recalled], int]:
    """The recalls, with no texts once the room is used up, and the size of their texts."""
    fitted, size = [], 0
    for recall in recalls:
        reason = clipped(recall.reason)
        fits = size + len(recall.title) + len(reason) <= room
        fitted.append(recall._replace(reason=reason) if fits else recall._replace(title="", reason=""))
        size += len(fitted[-1].title) + len(fitted[-1].reason)
    return fitted, size


def clipped(text: str, length: int = SIDE_CHARACTERS) -> str:
    return text if len(text) <= length else text[: length - 1] + GAP


def _side(row: ItemRow) -> dict[str, Any]:
    side: dict[str, Any] = {name: clipped(getattr(row, name)) for name in SIDE_TEXTS}
    side["topics"] = [clipped(topic) for topic in row.topics[:SIDE_ENTRIES]]
    side["refs"] = [ref for ref in row.refs[:SIDE_ENTRIES] if len(ref) <= SIDE_CHARACTERS]
    return side


def _size(side: Mapping[str, Any]) -> int:
    return sum(len(value) if isinstance(value, str) else sum(map(len, value)) for value in side.values())
