"""The embedding model and the retriever that the settings name, each loaded once a process."""

import sys
import threading
from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string

from governance.errors import Unavailable
from retrieval.embedding import Embedder, ModelUnavailable
from retrieval.retrievers import Retriever

# A thread gives up the interpreter to embed or query. By default it then waits 5 ms for a busy one to yield.
SWITCH_INTERVAL_SECONDS = 0.0005

_loading = threading.Lock()


def embedder() -> Embedder:
    try:
        with _loading:
            return _embedder(settings.EMBEDDING_MODEL)
    except ModelUnavailable as error:
        raise Unavailable(str(error)) from error


def retriever() -> Retriever:
    return _retriever(settings.RETRIEVER)


@cache
def _embedder(model: str) -> Embedder:
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    return Embedder(model)


@cache
def _retriever(path: str) -> Retriever:
    try:
        made: Retriever = import_string(path)()
    except ImportError as error:
        raise Unavailable(f"KB_RETRIEVER must be the dotted path of a class: {error}") from error
    return made
