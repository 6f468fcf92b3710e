"""Claims that need another look, grouped by what caused it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Left

from governance.db.filtering import combined
from governance.db.prepared import checked
from governance.models import ArtifactChange, Claim, Link, Tag
from governance.models.claims import LONG_TEXT
from governance.queries.claims import brief_claims, in_state
from governance.queries.doubts import changed_sources, counted_changes, latest_changes
from governance.queries.filters import indexed
from governance.queries.spaces import Spaces
from governance.queries.workload import COUNT_CAP, capped_count, reviewed_by
from governance.rules.access import Caller
from governance.rules.states import Reach, State

SOON = timedelta(days=14)
MAX_GROUPS = 100
SHOWN = 50
OPENING_LENGTH = 400


@dataclass(frozen=True)
class Group:
    cause: Literal["source", "premise", "overdue", "soon"]
    count: int
    times_asked: int
    change: ArtifactChange | None = None
    premise: Claim | None = None

    @property
    def name(self) -> str:
        if self.change:
            return f"source-{self.change.source}"
        return f"premise-{self.premise.digest}" if self.premise else self.cause


class StaleClaims:
    """As they were at `now`, so that a decision on a whole group covers nothing that lapsed since."""

    def __init__(self, caller: Caller, space: str, now: datetime, *, provisional: bool = False) -> None:
        self.claims = reviewed_by(caller, space)
        self.space_id, self.spaces = caller.membership(space).space_id, Spaces()
        self.now = now
        self.provisional = provisional
        self.lapsed = Q(needs_review_at__lte=now)
        if provisional:
            # Each half is a range of an index, which the state's own filter is not.
            here = Q(space_id=self.space_id)
            turned = (here & Q(settled_state=State.STALE)) | (here & Q(next_state_at__lte=now))
            # Where few are provisional, starting from those saves reading every stale article.
            provisional_ones = indexed(self.space_id, Q(reach__in=[Reach.SOME, Reach.SCOPE_PROVISIONALLY]))
            rows = Claim.objects.filter(combined(turned, [provisional_ones]), approved=False)
            self.lapsed = Q(id__in=rows.values("id"))
            self.lapsed &= Q(checked(in_state(State.STALE, now)))

    def groups(self) -> list[Group]:
        """Most asked for first; among equals, doubt comes before age."""
        lapsed = [*self._by_source(), *self._by_premise(), *self._by_age("overdue")]
        lapsed.sort(key=lambda group: -group.times_asked)
        return lapsed if self.provisional else [*lapsed, *self._by_age("soon")]

    def members(self, name: str) -> QuerySet[Claim]:
        cause, _, digest = name.partition("-")
        match cause:
            case "source":
                return self._with_changed_source().filter(Exists(self._changes().filter(value=digest)))
            case "premise":
                return self._with_fallen_premise().filter(doubting_premise__digest=digest)
            case "overdue":
                return self.claims.filter(self.lapsed, doubting_change=None, doubting_premise=None)
            case "soon":
                return self.claims.filter(needs_review_at__gt=self.now, needs_review_at__lte=self.now + SOON)
        return self.claims.none()

    def most_asked_for(self, name: str) -> list[Claim]:
        rows = self.members(name).values_list("id", flat=True)
        asked = list(self._asked(rows)[:SHOWN])
        others = rows.filter(times_asked=0).order_by("id" if self.provisional else "needs_review_at")
        ids = [*asked, *others[:SHOWN]][:SHOWN]
        claims = brief_claims().in_bulk(ids)
        return [claims[pk] for pk in ids]

    def digests(self, name: str) -> list[str]:
        """Of those in doubt for this cause alone: one reason must not clear another that nobody was shown."""
        cause, _, digest = name.partition("-")
        changes, premises = self._changes(), self._fallen_premises()
        if cause == "source":
            changes = changes.exclude(value=digest)
        if cause == "premise":
            premises = premises.exclude(target__digest=digest)
        other_cause = Q(Exists(changes), doubting_change__isnull=False)
        other_cause |= Q(Exists(premises), doubting_premise__isnull=False)
        return list(self.members(name).filter(checked(~other_cause)).values_list("digest", flat=True))

    def causes(self, claims: list[Claim]) -> dict[int, list[Group]]:
        """By id, every changed source and fallen premise that a reconfirmation would clear."""
        found = {
            pk: [Group("source", 1, 0, change=change) for change in changes]
            for pk, changes in changed_sources(claims, self.spaces).items()
        }
        since = {c.id: c.last_reviewed or c.last_confirmed for c in claims if c.doubting_premise_id}
        links = Link.objects.filter(
            kind=Link.Kind.DEPENDS_ON, source_id__in=since, target__fell_at__isnull=False
        )
        for link in links.select_related("target").defer(*(f"target__{name}" for name in LONG_TEXT)):
            if link.target.fell_at and link.target.fell_at > since[link.source_id]:
                found.setdefault(link.source_id, []).append(Group("premise", 1, 0, premise=link.target))
        return found

    def _changes(self) -> QuerySet[Tag]:
        """For a subquery: the outer claim's refs that have changed since it was looked at."""
        return self._changed(Tag.objects.filter(claim=OuterRef("pk")))

    def _changed(self, tags: QuerySet[Tag]) -> QuerySet[Tag]:
        since = Coalesce(OuterRef("claim__last_reviewed"), OuterRef("claim__last_confirmed"))
        newer = counted_changes(self.space_id, self.spaces).filter(
            source=OuterRef("value"), changed_at__gt=since
        )
        return tags.filter(checked(Q(Exists(newer), kind=Tag.Kind.REF)))

    def _fallen_premises(self) -> QuerySet[Link]:
        since = Coalesce(OuterRef("last_reviewed"), OuterRef("last_confirmed"))
        return Link.objects.filter(
            source=OuterRef("pk"), kind=Link.Kind.DEPENDS_ON, target__fell_at__gt=since
        )

    def _asked(self, rows: QuerySet[Claim, Any]) -> QuerySet[Claim, Any]:
        return rows.filter(times_asked__gt=0).order_by("-times_asked")

    def _with_changed_source(self) -> QuerySet[Claim]:
        return self.claims.filter(checked(self.lapsed), doubting_change__isnull=False)

    def _with_fallen_premise(self) -> QuerySet[Claim]:
        return self.claims.filter(checked(self.lapsed), doubting_premise__isnull=False)

    def _by_source(self) -> list[Group]:
        tags = self._changed(Tag.objects.filter(claim_id__in=self._with_changed_source().values("id")))
        tallies = _tally(tags, "value", "claim__times_asked")
        latest = latest_changes(self.space_id, self.spaces, [source for source, _, _ in tallies])
        return [
            Group("source", n, asked, change=latest[source])
            for source, n, asked in tallies
            if source in latest
        ]

    def _by_premise(self) -> list[Group]:
        tallies = _tally(self._with_fallen_premise(), "doubting_premise", "times_asked")
        premises = self.claims.in_bulk([pk for pk, _, _ in tallies])
        return [Group("premise", count, asked, premise=premises[pk]) for pk, count, asked in tallies]

    def _by_age(self, cause: Literal["overdue", "soon"]) -> list[Group]:
        rows = self.members(cause)
        count = capped_count(rows)
        asked = self._asked(rows).values_list("times_asked", flat=True)[:COUNT_CAP]
        return [Group(cause, count, sum(asked))] if count else []


def openings(claims: list[Claim]) -> dict[int, str]:
    """By id, how each claim's text starts, unless its headline already says all of it."""
    rows = Claim.objects.filter(id__in=[claim.id for claim in claims])
    return {
        pk: "\n".join(filter(str.strip, text[:OPENING_LENGTH].splitlines()))
        + "…" * (len(text) > OPENING_LENGTH)
        for pk, headline, text in rows.values_list("id", "headline", Left("statement", OPENING_LENGTH + 1))
        if text.strip() != headline
    }


def _tally(rows: QuerySet[Any], by: str, times_asked: str) -> list[tuple[Any, int, int]]:
    grouped = rows.values(by).annotate(size=Count("id"), asked=Sum(times_asked))
    return list(grouped.order_by("-asked", "-size", by).values_list(by, "size", "asked")[:MAX_GROUPS])
