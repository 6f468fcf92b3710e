"""Finds what a text speaks against: the nearest claims to each of its sentences, and the nearest sentence in each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from governance.db.prepared import Slot
from governance.db.snapshots import snapshot
from governance.errors import Unavailable
from governance.models import Claim
from governance.rules.content import Proposal
from governance.rules.counterparts import Match
from governance.rules.states import Reach, Status
from retrieval.index import sentence_vectors, vectors
from retrieval.index.embedding import Vectors
from retrieval.index.neighbours import Neighbours
from retrieval.index.storing import passages_of
from retrieval.scoring import resemblance
from retrieval.scoring.query import Query
from retrieval.scoring.resemblance import LEAST_COSINE, RUNNER_UP_SCORE, Pair
from retrieval.search.pools import EVERY_COPY, FIRST_WIDTH, Filter, Found, Pool
from retrieval.search.search import Search
from retrieval.text.sentences import is_one_sentence, sentences

NEAREST = 16
# A text of more sentences than this looks at half as many passages for each.
FEW_SENTENCES = 8


def _pools(met: Q) -> tuple[Filter, Filter]:
    """Judged claims are looked for apart, so that no flood of similar proposals hides one."""
    here, turned_down = Q(space_id=Slot("space")), Q(retired=True) | Q(approved=False)
    return (
        Filter(lambda: here & met & (Q(live=True) | Q(status=Status.PENDING))),
        Filter(lambda: here & Q(judged=True) & (met | turned_down if met else met), copies=EVERY_COPY),
    )


ANYWHERE, IN_A_SEGMENT = _pools(Q()), _pools(Q(segment__in=["", Slot("segment", str)]))


class _Sentence(NamedTuple):
    text: str
    embedded: str
    # By itself first; then, if it has neighbours in its passage, together with them.
    vectors: Vectors


class Compared(NamedTuple):
    matches: list[Match]
    # Sentence vectors that were made on the way, by passage, for `sentence_vectors.keep`.
    made: dict[int, sentence_vectors.Made]


def afresh(claim: Claim) -> list[Match] | None:
    """For a reviewer who opens it, as knowledge may have changed. It writes nothing, and None means no index."""
    try:
        return compare(claim.space_id, claim.segment, claim).matches
    except Unavailable:
        return None


def compare(space_id: int, segment: str, text: Claim | Proposal) -> Compared:
    """The matches are of claims in any state, and are not checked for access."""
    ours = list(_sentences(space_id, text))
    count = NEAREST if len(ours) <= FEW_SENTENCES else NEAREST // 2
    with snapshot():
        index, values = Neighbours(space_id), {"space": space_id, "segment": segment}
        current, judged = (
            Pool(f, values, index, LEAST_COSINE) for f in (IN_A_SEGMENT if segment else ANYWHERE)
        )
        judged.require_indexed()
        searches = [Search(each.embedded, space_id, segment, list(Reach), each.vectors[0]) for each in ours]
        found = [_nearest(search, current, judged, count) for search in searches]
        wanted = {row.passage for hits in found for row, _ in hits if not is_one_sentence(row.text)}
        kept = sentence_vectors.read(wanted)
        made = sentence_vectors.make(space_id, wanted - kept.keys())
    kept |= {pk: each.sentences for pk, each in made.items()}
    pairs: defaultdict[int, list[Pair]] = defaultdict(list)
    for sentence, search, hits in zip(ours, searches, found, strict=True):
        for claim_id, pair in _best_pairs(sentence, search.query, hits, kept).items():
            pairs[claim_id].append(pair)
    return Compared(resemblance.matches(pairs, len(ours)), made)


def _sentences(space_id: int, text: Claim | Proposal) -> Iterator[_Sentence]:
    """A sentence that is a whole passage has that passage's vector, which the index needs in any case."""
    passages, seen = passages_of(text), set()
    contexts = vectors.embed(space_id, [passage.embedded for passage in passages])
    for passage, context in zip(passages, contexts, strict=True):
        cut = sentences(passage.text)
        if not (new := [sentence for sentence in dict.fromkeys(cut) if sentence not in seen]):
            continue
        seen.update(new)
        if len(cut) == 1:
            yield _Sentence(*new[0], context.reshape(1, -1))
            continue
        for sentence, vector in zip(new, vectors.embed(space_id, [s.embedded for s in new]), strict=True):
            yield _Sentence(*sentence, np.stack([vector, resemblance.in_context(vector, context)]))


def _nearest(search: Search, current: Pool, judged: Pool, count: int) -> list[Found]:
    hits = current.index.nearest(search.vector, FIRST_WIDTH)
    found = current.checked(hits, count) + judged.nearest(search.vector, count, first=hits)
    if search.query.trust_to_choose < 1:
        found += search.by_rare_words(judged, found) + search.by_rare_words(current, found)
    return list({hit.row.passage: hit for hit in found}.values())


def _best_pairs(
    ours: _Sentence, query: Query, hits: Sequence[Found], kept: Mapping[int, Vectors]
) -> dict[int, Pair]:
    """By claim."""
    best: dict[int, Pair] = {}
    for row, cosine in hits:
        cosines = (
            (kept[row.passage] @ ours.vectors.T).max(axis=1) if row.passage in kept else np.array([cosine])
        )
        meanings = resemblance.meanings(query, cosines, row.text)
        score = float(meanings.max()) + resemblance.rare_words(query, row.terms.split())
        if score >= (best[row.id].score if row.id in best else RUNNER_UP_SCORE):
            best[row.id] = Pair(score, ours.text, row.text, meanings)
    return best
