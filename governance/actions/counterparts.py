"""Keeps a proposal's counterparts, and what follows from them for the queue: its group and its place."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from governance.db.prepared import Prepared, Slots, checked
from governance.db.writing import insert_rows, set_column
from governance.models import Actor, Claim, Link
from governance.queries.counterparts import Relevant, one_version_each
from governance.rules.admission import Cause
from governance.rules.content import WHOLE_SCOPE
from governance.rules.counterparts import CLOSE, MOST_SHOWN, harm
from governance.rules.differences import differences
from governance.rules.states import Status

# Proposals are one row only if they agree in all of these.
ALIKE_IN = (
    "segment",
    "audience",
    "session",
    "sensitivity",
    "for_customers",
    "protected",
    "kind",
    "title",
    "subject",
    "reviewer",
)


def link(claim: Claim, found: Sequence[Relevant]) -> None:
    """Stores the best that every member may read and the best of the rest, so that neither hides the other."""
    found = one_version_each(found)
    served = [each for each in found if each.row.live and each.row.audience in WHOLE_SCOPE]
    others = [each for each in found if each not in served]
    judged = [each for each in found if each.row.judged]
    links = []
    for match, _ in dict.fromkeys([*served[:MOST_SHOWN], *others[:MOST_SHOWN], *judged[:1]]):
        ends = [(claim.id, match.ours), (match.claim_id, match.theirs)]
        for (source, ours), (target, theirs) in [ends, ends[::-1]] if match.score >= CLOSE else [ends]:
            links.append(
                Link(
                    source_id=source,
                    target_id=target,
                    kind=Link.Kind.LOOKALIKE,
                    score=match.score,
                    source_sentence=ours,
                    target_sentence=theirs,
                    rewords=bool(match.reworded) and source == claim.id,
                )
            )
    insert_rows(links)


def join_group(claim: Claim, found: Sequence[Relevant]) -> None:
    """Puts an agent's proposal, before it is stored, in one row with those that wait and say the same."""
    reworded = {m.claim_id: m.reworded for m, row in found if m.reworded and row.status == Status.PENDING}
    if not reworded or not _may_be_grouped(claim):
        return
    for other in Claim.objects.filter(id__in=reworded, author__kind=Actor.Kind.AGENT).order_by("id"):
        if (
            other.statement.strip() == reworded[other.id]
            and _may_be_grouped(other)
            and _flags(other) == _flags(claim)
        ):
            claim.duplicate_group = other.duplicate_group or other.id
            Claim.objects.filter(id=other.id).update(duplicate_group=claim.duplicate_group)
            return


def _may_be_grouped(claim: Claim) -> bool:
    """Closing any other would lose more than a wording, or hide something that a reviewer must see."""
    return not (claim.predecessor_id or claim.key or claim.conflicts_with or claim.depends_on or claim.marks)


def _flags(claim: Claim) -> list[object]:
    causes = {cause for cause, _ in claim.queued_because} - {Cause.LOOKALIKE}
    return [causes, set(claim.shared_with), *(getattr(claim, name) for name in ALIKE_IN)]


@Prepared
def _spoken_against() -> QuerySet[Any, Any]:
    live = Q(kind__in=[Link.Kind.LOOKALIKE, Link.Kind.CONFLICTS_WITH], target__live=True)
    links = Link.objects.filter(checked(live), source_id__in=Slots("ids")).order_by("-score")
    return links.values_list(
        "source_id", "kind", "target__times_asked", "rewords", "source_sentence", "target_sentence"
    )


def rank(claim_ids: Collection[int]) -> None:
    """Orders waiting claims by the live claim that each speaks against: its best counterpart, or one it names."""
    harms, compared = dict.fromkeys(claim_ids, 0), set()
    for source, kind, times_asked, rewords, ours, theirs in _spoken_against(ids=harms):
        if kind == Link.Kind.CONFLICTS_WITH:
            harms[source] = max(harms[source], harm(times_asked))
        elif source not in compared:
            compared.add(source)
            if not rewords:
                harms[source] = max(harms[source], harm(times_asked, differs=bool(differences(ours, theirs))))
    set_column(Claim, "harm", harms)


def rank_after_requests(claim_ids: Collection[int]) -> None:
    """Moves up the claims whose requests have doubled, and the proposals that speak against them."""
    rows = Claim.objects.filter(id__in=claim_ids).values_list("id", "times_asked", "harm")
    if doubled := {pk: harm(times_asked) for pk, times_asked, old in rows if harm(times_asked) != old}:
        set_column(Claim, "harm", doubled)
        against = Link.objects.filter(checked(Q(source__status=Status.PENDING)), target_id__in=doubled)
        rank(set(against.values_list("source_id", flat=True)))
