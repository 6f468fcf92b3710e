"""Turns text into vectors with an ONNX sentence model."""

import hashlib
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import regex
from django.conf import settings
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from governance.errors import Unavailable
from retrieval.text.function_words import in_another_language

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# Its weights at another commit would give other vectors, and scores that were not fitted to them.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"
# In order of preference: quantised weights match as well and run about twice as fast.
WEIGHT_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MAX_TOKENS = 192
# From this many texts on, it is bulk work: it uses several cores, but only as far as requests leave them free.
MANY_TEXTS = 16
MOST_BULK_THREADS = 4
# Far more than MAX_TOKENS can hold; it spares the tokenizer the rest of a huge text.
MAX_CHARACTERS = 4000

_WORD = regex.compile(r"\w+")
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_FOREIGN_PROBES = ("Entscheidung", "necesario", "toujours", "спасибо")
_TRUNCATION = Truncation(max_length=MAX_TOKENS)
# A thread gives up the interpreter to embed or query. By default it then waits 5 ms for a busy one to yield.
SWITCH_INTERVAL_SECONDS = 0.0005
_loading = threading.Lock()


class ModelUnavailable(Exception):
    """The embedding model cannot be found, downloaded or loaded. The message says what to do."""


class Embedder:
    """A mean-pooled sentence model, from a Hugging Face name or a folder. Safe to share between threads.

    `identity` changes whenever the vectors would, and `dimensions` is their length.
    """

    def __init__(self, model: str = "") -> None:
        model = model or DEFAULT_MODEL
        tokenizer, weights = _model_files(model)
        self._calls: list[object] = []
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            self._session = _session(weights, cores=1)
            self._hurried = _session(weights, cores=2) if (os.cpu_count() or 1) > 1 else self._session
            self._inputs = [node.name for node in self._session.get_inputs()]
            self._outputs = [self._session.get_outputs()[0].name]
            self.dimensions = len(self._vector("ready", self._session))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelUnavailable(f"The embedding model {model} cannot be loaded: {error}") from error
        self._unknown = {self._tokenizer.token_to_id(token) for token in _UNKNOWN_TOKENS}
        self._only_english = all(self._tokens(word) != 1 for word in _FOREIGN_PROBES)
        self.identity = f"{_digest(weights)}-{_digest(tokenizer)}-mean{MAX_TOKENS}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text, from its first MAX_TOKENS tokens."""
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        # A second core speeds up a lone request, but is better spent on other calls when there are any.
        session = self._hurried if len(texts) < MANY_TEXTS and not self._calls else self._session

        # Batches are no faster on a CPU, and quantisation would make each vector depend on its neighbours.
        def fill(row: int) -> None:
            vectors[row] = self._vector(texts[row], session)

        self._calls.append(None)
        try:
            if len(texts) < MANY_TEXTS:
                list(map(fill, range(len(texts))))
            else:
                threads = min(MOST_BULK_THREADS, os.cpu_count() or 1)
                with ThreadPoolExecutor(threads, "embedding", _lower_priority) as pool:
                    list(pool.map(fill, range(len(texts))))
        finally:
            self._calls.pop()
        return vectors

    def keys(self, texts: Sequence[str]) -> list[str]:
        """The same for texts that the model reads alike, such as two that differ in letter case."""
        model = self.identity.encode()
        return [
            hashlib.blake2b(model + self._ids(text).tobytes(), digest_size=16).hexdigest() for text in texts
        ]

    def familiarity(self, text: str) -> float:
        """The share of a text, from 0 to 1, that is in words the model's vocabulary knows.

        A model spells out a language it was not trained on, and then finds all texts in that language
        similar. A low familiarity says that cosines with this text mean little.
        """
        words = [word for word in _WORD.findall(text, endpos=MAX_CHARACTERS) if not word.isdigit()]
        if not words:
            return 0.0
        known = sum(len(word) * self._knowledge(word) for word in words) / sum(map(len, words))
        # An English vocabulary holds "la" and "capital" too, yet the model reads little Spanish.
        return known * 0.4 if self._only_english and in_another_language(words) else known

    def _knowledge(self, word: str) -> float:
        tokens = self._tokens(word)
        # Four bytes is more than any one common character, so a word spelled out never passes.
        if 0 < 4 * tokens <= len(word.encode()) or (tokens == 1 and word.isascii()):
            return 1.0
        if tokens and not word.isascii() and not self._only_english:
            return 1.0
        # A plain word in pieces, such as "ref-und", is still mostly understood. A code is not.
        return 0.6 if word.isascii() and word.isalpha() else 0.0

    def _tokens(self, word: str) -> int:
        """How many tokens the word takes, or 0 if the model has none for it."""
        ids = self._tokenizer.encode(word, add_special_tokens=False, padding=None, truncation=None).ids
        return len(ids) if self._unknown.isdisjoint(ids) else 0

    def _ids(self, text: str) -> NDArray[np.int64]:
        tokens = self._tokenizer.encode(text[:MAX_CHARACTERS], padding=None, truncation=_TRUNCATION)
        return np.array([tokens.ids], dtype=np.int64)

    def _vector(self, text: str, session: Any) -> Vectors:
        ids = self._ids(text)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (states,) = session.run(self._outputs, {name: feed[name] for name in self._inputs})
        # Some exports pool inside the graph, and give one row where others give a row a token.
        total: Vectors = states.reshape(-1, states.shape[-1]).sum(axis=0)
        total /= np.sqrt(total @ total)
        return total


def embedder() -> Embedder:
    """The model that the settings name, loaded once a process."""
    try:
        with _loading:
            return _embedder(settings.EMBEDDING_MODEL)
    except ModelUnavailable as error:
        raise Unavailable(str(error)) from error


@cache
def _embedder(model: str) -> Embedder:
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    return Embedder(model)


def _lower_priority() -> None:
    if sys.platform == "linux":  # Elsewhere it would apply to the whole process.
        os.nice(10)


def _session(weights: Path, cores: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    # Its threads would otherwise keep a core busy while the request goes on to Chroma.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # A plan for each input length would cost memory and save nothing.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def _model_files(model: str) -> tuple[Path, Path]:
    """The tokenizer and the weights, downloaded only if they are not on this machine already."""
    folder = Path(model).expanduser()
    is_folder = folder.is_dir() or folder.is_absolute()

    name, _, revision = model.partition("@")
    revision = revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else "main")

    def find(file: str) -> Path | None:
        """None only if the model has no such file, so that which weights are used never depends on the cache."""
        if is_folder:
            return folder / file if (folder / file).is_file() else None
        if cached := try_to_load_from_cache(name, file, revision=revision):
            return Path(cached) if isinstance(cached, str) else None
        try:
            return Path(hf_hub_download(name, file, revision=revision))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub passes on its HTTP client's errors, and the file system's
            raise ModelUnavailable(
                f"The embedding model {model} could not be downloaded from Hugging Face. Check the name and "
                f"the network, or set KB_EMBEDDING_MODEL to a folder that holds the model. Cause: {error}"
            ) from error

    if (tokenizer := find(TOKENIZER_FILE)) and (weights := next(filter(None, map(find, WEIGHT_FILES)), None)):
        return tokenizer, weights
    raise ModelUnavailable(
        f"{model} holds no ONNX sentence model. It needs {TOKENIZER_FILE} and one of "
        f"{', '.join(WEIGHT_FILES)}."
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
