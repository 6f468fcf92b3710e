"""The claims that an export takes, and those that it leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from governance.errors import Invalid
from governance.models import Claim, Segment
from governance.queries.claims import CHUNK_SIZE, whole_claims
from governance.queries.spaces import space_id_for
from governance.queries.visibility import vouched_for
from governance.rules.access import Caller
from governance.rules.content import PRIVATE
from governance.rules.fields import Scope

# An import has another author, so nobody would be served these.
AUTHORS_OWN = Q(audience__in=PRIVATE)
RESTRICTED = Q(sensitivity="sensitive") | Q(audience="selected")


@dataclass(frozen=True)
class Selection:
    """The live claims of exactly one scope or, with `public`, the doctrine in and under a scope or anywhere."""

    by: Caller
    scope: Scope | None
    public: bool = False
    include_sensitive: bool = False

    def claims(self) -> QuerySet[Claim]:
        rows = self._live()
        if self.public:
            return rows.filter(audience="public", approved=True)
        assert self.scope
        rows = rows.filter(~AUTHORS_OWN, segment=self.scope.segment)
        return rows if self.include_sensitive else rows.exclude(RESTRICTED)

    def each(self) -> Iterator[Claim]:
        """Read a few at a time, by line: a claim that is revised during a long download must not drop out."""
        rows = self.claims()
        lines = list(rows.order_by("id").values_list("line", flat=True))
        chunks = (lines[start : start + CHUNK_SIZE] for start in range(0, len(lines), CHUNK_SIZE))
        holders = (
            Claim.objects.filter(line__in=chunk, live=True).values_list("id", flat=True) for chunk in chunks
        )
        return (claim for ids in holders for claim in rows.filter(id__in=list(ids)).order_by("id"))

    def left_out(self) -> dict[str, int]:
        """How many live claims are not taken, for each reason that applies."""
        if self.public or not self.scope:
            return {}
        here = Q(segment=self.scope.segment)
        reasons = {"in_segments": ~here, "private": here & AUTHORS_OWN}
        if not self.include_sensitive:
            reasons["sensitive"] = here & ~AUTHORS_OWN & RESTRICTED
        counts = self._live().aggregate(
            **{name: Count("id", filter=which) for name, which in reasons.items()}
        )
        return {name: count for name, count in counts.items() if count}

    def _live(self) -> QuerySet[Claim]:
        rows = whole_claims().filter(vouched_for(), live=True)
        if self.scope:
            space_id, segment = space_id_for(self.by, self.scope.space, "reviewer"), self.scope.segment
            if segment and not Segment.objects.filter(space_id=space_id, name=segment).exists():
                raise Invalid.about("segment", f"{self.scope.space} has no such segment. Check its spelling")
            return rows.filter(space_id=space_id, **({"segment": segment} if segment else {}))
        if not self.public:
            raise Invalid("Name a scope to export, or ask for the public doctrine.")
        return rows
