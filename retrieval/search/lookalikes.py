"""Finds the claims that a text resembles."""

from django.db.models import Q

from governance.db.prepared import Slot
from governance.db.reading import snapshot
from governance.errors import Unavailable
from governance.models import Claim
from retrieval.index import vectors
from retrieval.index.neighbours import Neighbours
from retrieval.scoring.resemblance import LEAST_COSINE, look_alike
from retrieval.search.pools import EVERY_COPY, FIRST_WIDTH, Filter, Pool
from retrieval.text.passages import split

NEAREST = 8
COMPARED_CHARACTERS = 8 * 1024
ANY_STATE = Filter(lambda: Q(space_id=Slot("space")))
JUDGED = Filter(lambda: Q(space_id=Slot("space"), judged=True), copies=EVERY_COPY)


def of_import(claim: Claim) -> list[int]:
    """Imports skip the check, so it is made when a reviewer opens one. The ids are not checked for access."""
    try:
        return resembling(claim.space_id, claim.title or claim.subject, claim.statement)
    except Unavailable:
        return []  # Reviewing goes on without the index.


def resembling(space_id: int, heading: str, statement: str) -> list[int]:
    """Claims in any state that resemble the text's opening, closest first."""
    passages = split(heading, statement[:COMPARED_CHARACTERS])
    embedded = vectors.embed(space_id, [passage.embedded for passage in passages])
    alike: list[tuple[float, int]] = []
    with snapshot():
        index, values = Neighbours(space_id), {"space": space_id}
        every, judged = (Pool(each, values, index, LEAST_COSINE) for each in (ANY_STATE, JUDGED))
        judged.require_indexed()
        for passage, vector in zip(passages, embedded, strict=True):
            hits = index.nearest(vector, FIRST_WIDTH)
            # A flood of similar claims must not hide the one that people judged.
            found = every.checked(hits, NEAREST) + judged.nearest(vector, 2 * NEAREST, first=hits)
            alike += [(cosine, row.id) for row, cosine in found if look_alike(passage.text, row.text, cosine)]
    return list(dict.fromkeys(claim_id for _, claim_id in sorted(alike, reverse=True)))
