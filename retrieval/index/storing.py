"""Writes claims' passages, vectors and postings to SQL. This is governance's `SearchIndex`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet

from governance.actions import jobs
from governance.db.prepared import Ids, Prepared, Slots
from governance.db.writing import insert_values, writing
from governance.errors import Unavailable
from governance.models import Claim
from governance.models.spaces import renew_stamp
from governance.rules.content import BEYOND_SPACE, Proposal
from retrieval.index import chroma, postings, state, vectors
from retrieval.models import PASSAGES_A_CLAIM, SHARED, Example, IndexState, Passage, PendingClaim
from retrieval.terms import terms
from retrieval.text import passages
from retrieval.text.names import name_terms

_COLUMNS = ("id", "claim_id", "vector_id", "shared_vector_id", "reach", "terms", "text")


def passages_of(claim: Claim | Proposal) -> list[passages.Passage]:
    return passages.split(claim.title or claim.subject, claim.statement)


def prepare(space_id: int, claims: Iterable[Claim | Proposal]) -> None:
    with suppress(Unavailable):
        vectors.embed(space_id, [passage.embedded for claim in claims for passage in passages_of(claim)])


def add(claims: Sequence[Claim]) -> None:
    try:
        state.start()
    except Unavailable:  # Without the model, people can still write and review.
        state.mark_pending([(claim.id, claim.space_id, claim.reach) for claim in claims])
    else:
        _write(claims)


def replace(claims: Sequence[Claim]) -> None:
    """For claims that were pending, or have been given a title."""
    state.start()
    used = _delete([claim.id for claim in claims])
    _write(claims)
    if vectors.delete_unused(used):
        state.replace_collections()


def move(claims: Sequence[Claim]) -> None:
    reach_of = {claim.id: int(claim.reach) for claim in claims if not claim.redacted}
    before = _entries(list(reach_of))
    postings.recount(before, [entry._replace(reach=reach_of[entry.claim_id]) for entry in before])
    indexed = {entry.claim_id for entry in before}
    for reach in {reach_of[pk] for pk in indexed}:
        Passage.objects.filter(claim_id__in=Ids([pk for pk in indexed if reach_of[pk] == reach])).update(
            reach=reach
        )
    unindexed = reach_of.keys() - indexed
    state.mark_pending(
        [(claim.id, claim.space_id, reach_of[claim.id]) for claim in claims if claim.id in unindexed]
    )


def hand_over(old: Claim, new: Claim) -> None:
    if Example.objects.filter(space_id=old.space_id, claim__line=old.line).update(claim=new):
        renew_stamp(old.space_id)


def remove(claim: Claim) -> None:
    if vectors.delete_unused(_delete([claim.id])):
        state.replace_collections()


def erase() -> None:
    """Drops the collections that have been replaced."""
    index = IndexState.objects.first()
    if index and index.outdated:
        chroma.drop(index.outdated, index.generation)
        with writing():
            # Otherwise a late batch may have brought one of them back, and the next erasure drops it again.
            if IndexState.objects.get().outdated == index.outdated:
                IndexState.objects.update(outdated=[])


def _write(claims: Sequence[Claim]) -> None:
    split = {claim.id: passages_of(claim) for claim in claims}
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for claim in claims:
        for space_id in (claim.space_id, SHARED) if claim.audience in BEYOND_SPACE else (claim.space_id,):
            texts[space_id] += [passage.embedded for passage in split[claim.id]]
    vector_ids = {space_id: iter(vectors.store(space_id, held)) for space_id, held in texts.items()}
    rows, entries = [], []
    for claim in claims:
        topics, held = terms(" ".join(claim.topics)), set[str]()
        for n, passage in enumerate(split[claim.id]):
            words = (
                passage.terms + topics + ([] if n else name_terms(claim.key, claim.title, claim.statement))
            )
            held.update(words)
            shared = next(vector_ids[SHARED]) if claim.audience in BEYOND_SPACE else None
            ids = (claim.id * PASSAGES_A_CLAIM + n, claim.id, next(vector_ids[claim.space_id]), shared)
            rows.append((*ids, int(claim.reach), " ".join(words), passage.text))
        entries.append(postings.Entry(claim.id, claim.space_id, claim.segment, int(claim.reach), held))
    insert_values(Passage, _COLUMNS, rows)
    postings.add(entries)
    for space_id in texts:
        jobs.queue(state.JOB, space_id)


def _delete(claim_ids: list[int]) -> list[int | None]:
    """Returns the ids of the vectors that they used."""
    postings.remove(_entries(claim_ids))
    rows = Passage.objects.filter(claim_id__in=claim_ids)
    used = [pk for pair in rows.values_list("vector_id", "shared_vector_id") for pk in pair]
    rows.delete()
    PendingClaim.objects.filter(claim_id__in=claim_ids).delete()
    return used


@Prepared
def _posted() -> QuerySet[Any, Any]:
    rows = Passage.objects.filter(claim_id__in=Slots("ids"), reach__isnull=False)
    return rows.values_list("claim_id", "claim__space_id", "claim__segment", "reach", "terms")


def _entries(claim_ids: Sequence[int]) -> list[postings.Entry]:
    held = defaultdict(set)
    for claim_id, space_id, segment, reach, words in _posted(ids=claim_ids):
        held[claim_id, space_id, segment, reach].update(words.split())
    return [postings.Entry(*place, words) for place, words in held.items()]
