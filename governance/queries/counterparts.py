"""A claim's counterparts: which matches count, and which of them a caller is shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.models import Claim, Link
from governance.queries.visibility import readable_by_id
from governance.rules.access import Caller
from governance.rules.content import HEADLINE_LENGTH
from governance.rules.counterparts import LEAST_SCORE, MOST_SHOWN, Match
from governance.rules.differences import Difference, differences
from governance.rules.states import State, Status, current_state


class Relevant(NamedTuple):
    match: Match
    row: Any


class Counterpart(NamedTuple):
    match: Match
    digest: str
    title: str
    state: State
    live: bool
    differences: list[Difference]


@Prepared
def _rows() -> QuerySet[Any, Any]:
    rows = Claim.objects.filter(checked(Q(space_id=Slot("space"), redacted=False)), id__in=Slots("ids"))
    return rows.values_list(
        "id", "line", "segment", "audience", "judged", "approved", "retired", "live", "status"
    )


def relevant(claim: Claim, matches: Sequence[Match]) -> list[Relevant]:
    """The matches that bear on a claim, whoever may see them, best first."""
    ids = [match.claim_id for match in matches]
    rows = {row.id: row for row in _rows(ids=ids, space=claim.space_id)} if ids else {}
    found = []
    for match in matches:
        if not (row := rows.get(match.claim_id)) or row.line == claim.line:
            continue
        scopes_overlap = not row.segment or not claim.segment or row.segment == claim.segment
        # What people turned down must not come back through a segment invented for it.
        turned_down = row.judged and (row.retired or not row.approved)
        if turned_down or (scopes_overlap and (row.judged or row.live or row.status == Status.PENDING)):
            found.append(Relevant(match, row))
    if not any(row.judged and match.score >= LEAST_SCORE for match, row in found):
        found = [each for each in found if each.match.score >= LEAST_SCORE]
    return sorted(found, key=lambda each: _place(*each))


def _place(match: Match, row: Any) -> tuple[bool, bool, float]:
    """What people have judged comes first, so that no flood of proposals hides it."""
    return match.score < LEAST_SCORE, not row.judged, -match.score


def one_version_each(found: Sequence[Relevant]) -> list[Relevant]:
    """The live version if it matched, so that an article's earlier wordings crowd out nothing."""
    best: dict[str, Relevant] = {}
    for each in sorted(found, key=lambda each: not each.row.live):
        best.setdefault(each.row.line, each)
    return [each for each in found if best[each.row.line] is each]


@Prepared
def _stored() -> QuerySet[Any, Any]:
    links = Link.objects.filter(checked(Q(kind=Link.Kind.LOOKALIKE, score__gt=0)), source_id__in=Slots("ids"))
    return links.values_list(
        "source_id", "target_id", "score", "source_sentence", "target_sentence", "rewords"
    )


def stored_matches(claim_ids: Iterable[int]) -> dict[int, list[Match]]:
    """As they were found when each claim was proposed."""
    found = defaultdict(list)
    for source, target, score, ours, theirs, rewords in _stored(ids=claim_ids):
        found[source].append(Match(target, score, ours, theirs, theirs if rewords else ""))
    return found


@Prepared
def _described() -> QuerySet[Any, Any]:
    rows = Claim.objects.filter(id__in=Slots("ids")).annotate(heading=Left(F("title"), HEADLINE_LENGTH))
    return rows.values_list(
        "id", "digest", "heading", "live", "judged", "settled_state", "next_state_at", "next_state"
    )


def counterparts_of(
    caller: Caller, claims: Sequence[Claim], afresh: Mapping[int, Sequence[Match]] | None = None
) -> defaultdict[int, list[Counterpart]]:
    """By claim id. `afresh` has the matches that were just found for some, in place of those stored."""
    afresh = afresh or {}
    found: defaultdict[int, list[Counterpart]] = defaultdict(list)
    others = [claim.id for claim in claims if claim.id not in afresh]
    matches = stored_matches(others) if others else {}
    for claim in (claim for claim in claims if claim.id in afresh):
        matches[claim.id] = [each.match for each in one_version_each(relevant(claim, afresh[claim.id]))]
    if not (ids := {match.claim_id for each in matches.values() for match in each}):
        return found
    visible = [row.id for row in readable_by_id(caller, ids)]
    rows, now = {row.id: row for row in _described(ids=visible)} if visible else {}, timezone.now()
    for claim in claims:
        shown = [
            (match, rows[match.claim_id]) for match in matches.get(claim.id, ()) if match.claim_id in rows
        ]
        for match, row in sorted(shown, key=lambda each: _place(*each))[:MOST_SHOWN]:
            state = current_state(row.settled_state, row.next_state_at, row.next_state, now)
            differing = differences(match.ours, match.theirs, _shared_subject(claim, row.heading))
            found[claim.id].append(Counterpart(match, row.digest, row.heading, state, row.live, differing))
    return found


def _shared_subject(claim: Claim, heading: str) -> str:
    return f"{claim.title[:HEADLINE_LENGTH]}\n{heading}"


def saying_the_same(claims: Sequence[Claim]) -> QuerySet[Claim]:
    """The waiting proposals of these claims' groups, the claims among them, oldest first."""
    groups = {claim.duplicate_group for claim in claims if claim.duplicate_group}
    return Claim.objects.filter(checked(Q(status=Status.PENDING)), duplicate_group__in=groups).order_by("id")


def group_sizes(claims: Sequence[Claim]) -> dict[int, str]:
    """By group, for those of more than one: how many say it, in words."""
    authors = defaultdict(list)
    for group, author in saying_the_same(claims).values_list("duplicate_group", "author_id"):
        authors[group or 0].append(author)
    return {
        group: f"{len(set(ids))} agents say this" if len(set(ids)) > 1 else f"Proposed {len(ids)} times"
        for group, ids in authors.items()
        if len(ids) > 1
    }
