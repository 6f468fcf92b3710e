"""An approved claim as the resolver hands it out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol

from django.db.models import QuerySet
from django.utils import timezone

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.models import Claim
from governance.queries.visibility import quotable
from governance.rules.fields import Scope
from governance.rules.freshness import Clock, withheld_because
from governance.rules.states import current_state

# JSON strings are YAML strings too, but for these, which YAML refuses or reads as line breaks.
UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class ArticleRow(Protocol):
    id: int
    digest: str
    segment: str
    key: str
    title: str
    statement: str
    settled_state: str
    next_state_at: datetime | None
    next_state: str
    contradictions: int
    freshness_mode: str
    last_reviewed: datetime
    horizon_days: int | None
    doubted_at: datetime | None
    withheld_at: datetime | None
    expires_at: datetime | None


@dataclass(frozen=True)
class Article:
    space: str
    row: ArticleRow

    def withheld(self, now: datetime) -> Literal["disputed", "stale"] | None:
        if self.row.expires_at and self.row.expires_at <= now:
            return "stale"
        return withheld_because(self.row.contradictions > 0, self.row.freshness_mode, self._reviewed, now)

    def markdown(self, score: float) -> str:
        row, now = self.row, timezone.now()
        front_matter = {
            "article_id": _quoted(row.key or row.digest),
            "last_reviewed": row.last_reviewed.date().isoformat(),
            "claim_id": _quoted(row.digest),
            "title": _quoted(row.title),
            "scope": _quoted(str(Scope(self.space, row.segment))),
            "state": current_state(row.settled_state, row.next_state_at, row.next_state, now),
            "overdue": json.dumps(self._reviewed.overdue(now)),
            "score": f"{score:.3f}",
        }
        return (
            "---\n"
            + "".join(f"{name}: {value}\n" for name, value in front_matter.items())
            + "---\n"
            + row.statement
        )

    @property
    def _reviewed(self) -> Clock:
        return Clock(self.row.last_reviewed, self.row.horizon_days, self.row.doubted_at)


def _quoted(text: str) -> str:
    return UNSAFE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


@Prepared
def _rows() -> QuerySet[Any, Any]:
    return Claim.objects.filter(
        checked(quotable(Slot("space"), Slot("segment", str))), id__in=Slots("ids")
    ).values_list(*ArticleRow.__annotations__)


def articles(space_id: int, scope: Scope, ids: Sequence[int]) -> dict[int, Article]:
    """Those of the claims that are approved for quoting in this scope at this moment."""
    return {
        row.id: Article(scope.space, row) for row in _rows(space=space_id, segment=scope.segment, ids=ids)
    }
