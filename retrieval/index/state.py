"""The index as a whole: which model built it, and starting it or Chroma's part of it afresh."""

from typing import Any, Protocol

from django.db.models import QuerySet

from governance.actions import jobs
from governance.db.prepared import Prepared
from governance.db.writing import insert_values, writing
from governance.errors import Unavailable
from governance.models import Claim
from governance.models.spaces import new_stamp
from retrieval.index import embedding
from retrieval.models import ChromaCollection, IndexState, Passage, PendingClaim, Posting, TermCount, Vector

JOB = "index"
REBUILDING = "The index is being rebuilt. Try again once index_backlog in /healthz reaches 0."
OTHER_MODEL = (
    "The index was built with another embedding model. Set KB_EMBEDDING_MODEL back, "
    "or run kbportal reindex with the new one and restart."
)


class State(Protocol):
    model_identity: str
    generation: str


@Prepared
def _state() -> QuerySet[Any, Any]:
    return IndexState.objects.values_list("model_identity", "generation")


def usable() -> State | None:
    """None if nothing was ever indexed."""
    state: State | None = next(iter(_state()), None)
    if state:
        check_model(state)
    return state


def check_model(state: State) -> None:
    """Vectors of two models cannot be compared. An upgrade or a restore leaves an index of no model."""
    if state.model_identity != embedding.embedder().identity:
        raise Unavailable(OTHER_MODEL if state.model_identity else REBUILDING)


def start() -> None:
    """For a writer: the first one says which model the index is of."""
    if not usable():
        IndexState.objects.create(id=1, model_identity=embedding.embedder().identity)


def rebuild(*, only_if_unbuilt: bool = False) -> None:
    """Queues every claim for indexing with the configured model. Vectors that it has made already are kept."""
    identity = embedding.embedder().identity
    with writing():
        state, _ = IndexState.objects.get_or_create(id=1)
        if only_if_unbuilt and state.model_identity:
            return
        if state.model_identity != identity:
            Passage.objects.all().delete()
            Vector.objects.all().delete()
        IndexState.objects.update(model_identity=identity)
        Passage.objects.update(reach=None)
        Posting.objects.all().delete()
        TermCount.objects.all().delete()
        mark_pending(list(Claim.objects.filter(redacted=False).values_list("id", "space_id", "reach")))
        replace_collections()


def mark_pending(claims: list[tuple[int, int, int]]) -> None:
    """Takes each claim's id, space and reach. Reads that could be served one of them fail until it is indexed."""
    if_pending = "ON CONFLICT (claim_id) DO UPDATE SET reach = excluded.reach"
    insert_values(PendingClaim, ("claim_id", "space_id", "reach"), claims, if_pending)
    for space_id in {space_id for _, space_id, _ in claims}:
        jobs.queue(JOB, space_id)


def replace_collections(of_generation: str | None = None) -> None:
    """Has Chroma filled afresh from the vectors in SQL. Searches are exact meanwhile, so no answer changes."""
    with writing():
        for state in IndexState.objects.all():
            if of_generation in (None, state.generation):
                state.outdated, state.generation = [*state.outdated, state.generation], new_stamp()
                state.save()
                ChromaCollection.objects.all().delete()
                for space_id in Vector.objects.values_list("space_id", flat=True).distinct():
                    jobs.queue(JOB, space_id)
