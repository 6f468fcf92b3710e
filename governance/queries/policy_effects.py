"""What a policy means for the claims that a space already holds. The preview and the save share this."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from governance.models import Claim, Tag
from governance.queries.claims import CHUNK_SIZE, PROVISIONAL, chunks_of, whole_claims
from governance.rules.admission import Circumstances, QueueReason, reasons_to_queue
from governance.rules.policy import PolicyBook
from governance.rules.topics import PROSE, touched


class Effect(NamedTuple):
    claim: Claim
    protected: dict[str, str]
    # Why a provisional claim goes to review; empty for every other claim.
    held_because: list[QueueReason]


def effects(
    space_id: int, old: PolicyBook, new: PolicyBook, segment: str, among: Q
) -> Iterator[list[Effect]]:
    """Of a change to one scope's policy. In chunks, since a space may hold more claims than fit in memory."""
    before, after = old.of(segment), new.of(segment)
    here, ids = Claim.objects.filter(among, space_id=space_id), set[int]()
    if (before.mode, after.mode) == ("auto", "review") or before.low_stakes > after.low_stakes:
        ids.update(here.filter(PROVISIONAL).values_list("id", flat=True))
    if before.protected_topics != after.protected_topics:
        ids.update(_perhaps_protected_otherwise(here, space_id, new))
    for claims in chunks_of(whole_claims(), ids):
        yield [effect_on(claim, new) for claim in claims]


def _perhaps_protected_otherwise(claims: QuerySet[Claim], space_id: int, book: PolicyBook) -> Iterator[int]:
    """Reads only the words, which takes a fraction of the time of whole claims."""
    tags = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.PROTECTED)
    known = defaultdict(set)
    for claim_id, topic in tags.values_list("claim_id", "value"):
        known[claim_id].add(topic)
    columns = ("id", "segment", "approved", "predecessor_id", "topics", *PROSE)
    row: Any
    for row in claims.values_list(*columns, named=True).iterator(CHUNK_SIZE):
        # An unapproved revision also answers to the segments of what it replaces.
        has_other_segments = row.predecessor_id and not row.approved
        topics = book.governing(row.segment).protected_topics
        if has_other_segments or touched(row, topics).keys() != known.get(row.id, set()):
            yield row.id


def effect_on(claim: Claim, book: PolicyBook) -> Effect:
    policy, content = book.governing(*claim.segments), claim.content
    protected = touched(content, policy.protected_topics)
    if not claim.live or claim.approved:
        return Effect(claim, protected, [])
    known = Circumstances(protected, borrows_episodes=claim.borrows_episodes)
    return Effect(claim, protected, reasons_to_queue(content, known, policy))
