"""The index as a whole: which model built it, whether Chroma still has all of it, and starting it afresh."""

import logging
from typing import Any

from django.db.models import Count, QuerySet

from governance.actions.derived import owe_all_indexing
from governance.db.prepared import Prepared
from governance.db.writing import writing
from governance.errors import Unavailable
from governance.models import IndexDebt
from governance.models.spaces import new_stamp
from retrieval.index import chroma, embedding
from retrieval.index.chroma import Collection, Missing
from retrieval.models import IndexState, Passage, Posting, TermCount

log = logging.getLogger(__name__)

REBUILDING = "The index is being rebuilt. Try again once index_backlog in /healthz reaches 0."


@Prepared
def _state() -> QuerySet[Any, Any]:
    return IndexState.objects.values_list("model_identity", "generation", "is_rebuilding")


def current() -> str:
    """The generation to read and write."""
    return str(usable().generation)


def usable() -> Any:
    """A row of `_state`. Vectors of two models cannot be compared, so a mix is refused."""
    identity = embedding.embedder().identity
    if not (rows := _state()):
        with writing():
            IndexState.objects.get_or_create(id=1, defaults={"model_identity": identity})
        rows = _state()
    if rows[0].model_identity != identity:
        raise Unavailable(
            "The index was built with another embedding model. Set KB_EMBEDDING_MODEL back, "
            "or run kbportal reindex with the new one and restart."
        )
    return rows[0]


def is_current(generation: str) -> bool:
    return any(row.generation == generation for row in _state())


def rebuild(replacing: str | None = None) -> None:
    """Starts an empty index for the configured model, and owes it every claim."""
    identity = embedding.embedder().identity
    with writing():
        state, _ = IndexState.objects.get_or_create(id=1)
        if replacing not in (None, state.generation):
            return
        state.outdated.append(state.generation)
        state.model_identity, state.generation, state.is_rebuilding = identity, new_stamp(), True
        state.save()
        for model in (Passage, Posting, TermCount):
            model.objects.all().delete()
        owe_all_indexing()


def confirm_unused(collection: Collection) -> None:
    """For a collection that Chroma does not have: either nothing was ever put in it, or the index is lost."""
    if not is_current(collection.generation):
        raise Unavailable(REBUILDING)
    if _passages_of(collection).exists():
        try:
            # It may have been made, and its first passage written, since Chroma was asked.
            collection.count()
        except Missing:
            _start_afresh(collection.generation)
        raise Unavailable(REBUILDING)


def audit() -> None:
    """Rebuilds if Chroma holds less than SQL expects, as after its folder was deleted or rolled back."""
    generation = current()
    if _is_short(generation) and _is_short(generation):  # One look could race with a redaction.
        _start_afresh(generation)
    if usable().is_rebuilding:
        with writing():
            if not IndexDebt.objects.filter(needs_vectors=True).exists():
                IndexState.objects.update(is_rebuilding=False)
    if outdated := IndexState.objects.get().outdated:
        chroma.drop_generations(outdated)
        with writing():
            state = IndexState.objects.get()
            state.outdated = [other for other in state.outdated if other not in outdated]
            state.save()


def _is_short(generation: str) -> bool:
    # SQL is read first: vectors are written before their rows, so Chroma is never behind by right.
    census = Passage.objects.exclude(shelf=None).values_list("space_id", "shared").annotate(n=Count("*"))
    expected: dict[int | None, int] = {}
    for space_id, shared, count in census:
        for holder in (space_id, None) if shared else (space_id,):
            expected[holder] = expected.get(holder, 0) + count
    try:
        return any(Collection(generation, holder).count() < count for holder, count in expected.items())
    except Missing:
        return True


def _passages_of(collection: Collection) -> QuerySet[Passage]:
    if collection.space_id:
        return Passage.objects.filter(space_id=collection.space_id)
    return Passage.objects.filter(shared=True)


def _start_afresh(generation: str) -> None:
    log.warning("Chroma has lost vectors; rebuilding the index from the database.")
    rebuild(replacing=generation)
