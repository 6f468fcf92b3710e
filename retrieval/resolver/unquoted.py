"""The claims that would answer a request, if only the resolver might quote them there. For reviewers."""

from collections import defaultdict

from django.db.models import Q

from governance.db.prepared import Slot
from governance.db.snapshots import snapshot
from governance.models import Claim
from governance.queries.claims import OPEN
from governance.rules.states import Reach
from retrieval.index.neighbours import Neighbours
from retrieval.resolver.resolver import Answer
from retrieval.scoring.query import Purpose
from retrieval.scoring.shortlist import NEAREST_PASSAGES
from retrieval.search.pools import Filter, Found, Pool
from retrieval.search.search import Search

MOST = 3


def _unquoted() -> Q:
    """What `quotable` leaves out, as ranges of indexes. SQLite would join just two into one that has every claim."""
    here, segment = Q(space_id=Slot("space")), Slot("segment", str)
    return OPEN & (
        (here & Q(reach__lt=Reach.CUSTOMERS))
        | (here & Q(segment__gt="", segment__lt=segment))
        | (here & Q(segment__gt=segment))
    )


UNQUOTED = Filter(_unquoted)


@snapshot()
def better_than(answer: Answer) -> list[int]:
    """Ids, best first, of those that reach the least score and beat what the resolver found."""
    asked = answer.match.search
    pool = Pool(UNQUOTED, {"space": asked.space_id, "segment": asked.segment}, Neighbours(asked.space_id))
    nearest = pool.nearest(asked.vector, NEAREST_PASSAGES)
    found = nearest + asked.widened(list(Reach)).by_rare_words(pool, nearest)
    segments = dict(Claim.objects.filter(id__in={hit.row.id for hit in found}).values_list("id", "segment"))
    by_segment: defaultdict[str, list[Found]] = defaultdict(list)
    for hit in found:
        by_segment[segments[hit.row.id] or asked.segment].append(hit)
    # How rare a word is depends on the segment, so each claim is scored where it would be served.
    scored = [
        hit
        for segment, hits in by_segment.items()
        for hit in Search(asked.query.text, asked.space_id, segment, list(Reach), asked.vector).score(
            hits, Purpose.RESOLVER
        )
        if hit.score >= answer.policy.min_score and hit.score > answer.score
    ]
    return [hit.row.id for hit in sorted(scored, key=lambda hit: -hit.score)[:MOST]]
