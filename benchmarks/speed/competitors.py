"""Times one peer, in the peers' own environment, and prints the samples as JSON.

Each is used as its guide shows, with the full all-MiniLM-L6-v2 model and its telemetry off.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.speed.timing import Samples, interleaved

MODEL = "Xenova/all-MiniLM-L6-v2"
ITEMS = 12
QUERIES = 300
# fg-agent-knowledge reads its whole store on each call.
SLOW_CALLS = 40


def _fastembed() -> Any:
    fastembed = import_module("fastembed")
    description = import_module("fastembed.common.model_description")
    fastembed.TextEmbedding.add_custom_model(
        MODEL, description.PoolingType.MEAN, True, description.ModelSource(hf=MODEL), dim=384
    )
    return fastembed.TextEmbedding


def mem0(folder: Path, work: dict[str, list[str]], kept: Path) -> Samples:
    """It takes minutes to load, so a loaded copy is kept."""
    if is_loaded := kept.exists():
        shutil.copytree(kept, folder, dirs_exist_ok=True)
    _fastembed()
    memory = import_module("mem0").Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": 384}},
            "vector_store": {"provider": "chroma", "config": {"path": str(folder / "chroma")}},
            # Never called with infer=False, but its client will not be made without a key.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"},
            },
            "history_db_path": str(folder / "history.db"),
        }
    )

    def add(text: str) -> None:
        memory.add(text, user_id="team", infer=False)

    def search(text: str) -> None:
        memory.search(text, top_k=ITEMS, filters={"user_id": "team"})

    if not is_loaded:
        for text in work["stored"]:
            add(text)
        shutil.copytree(folder, partial := kept.with_suffix(".partial"), dirs_exist_ok=True)
        partial.rename(kept)
    assert (
        memory.search(work["stored"][0], filters={"user_id": "team"})["results"][0]["memory"]
        == work["stored"][0]
    )
    return interleaved({"search": search}, work["queries"][:QUERIES]) | interleaved(
        {"add": add}, work["writes"]
    )


def chroma(folder: Path, work: dict[str, list[str]], kept: Path) -> Samples:
    # Its default embedder finds the model here, and so does not fetch it from elsewhere.
    default = import_module("chromadb.utils.embedding_functions").ONNXMiniLM_L6_V2
    default.DOWNLOAD_PATH = folder
    (folder / "onnx").mkdir()
    for name in (
        "onnx/model.onnx",
        "config.json",
        "special_tokens_map.json",
        "tokenizer_config.json",
        "tokenizer.json",
        "vocab.txt",
    ):
        shutil.copy(
            import_module("huggingface_hub").hf_hub_download(MODEL, name), folder / "onnx" / Path(name).name
        )
    # Named outright, it is loaded once; left to the default, it is loaded again for every query.
    client = import_module("chromadb").PersistentClient(folder / "chroma")
    collection = client.create_collection("team", embedding_function=default())
    # Loading is not timed, so it uses the same model without the default embedder's padding.
    model, texts = _fastembed()(MODEL), work["stored"]
    for start in range(0, len(texts), 1000):
        batch = texts[start : start + 1000]
        vectors = list(model.embed(batch, batch_size=8))
        collection.add([str(start + n) for n in range(len(batch))], vectors, documents=batch)
    assert collection.query(query_texts=texts[:1])["documents"][0][0] == texts[0]
    calls = {"search": lambda text: collection.query(query_texts=[text], n_results=ITEMS)}
    return interleaved(calls, work["queries"][:QUERIES])


def fg_agent_knowledge(folder: Path, work: dict[str, list[str]], kept: Path) -> Samples:
    package = import_module("fg_agent_knowledge")
    store = package.SQLiteStore(str(folder / "team.db"))
    base = package.KnowledgeBase(store, default_author=import_module("fg_agent_id").KeyPair.generate())
    scope = package.Scope(space="team")
    base.set_policy(scope, package.Policy(mode="auto"))

    def add(text: str) -> None:
        base.propose(scope, kind="semantic", statement=text)

    # Loading is not timed, so it skips the scan for repeats, which would take an hour.
    store.promotions = lambda *args, **kwargs: []
    for text in work["stored"]:
        add(text)
    del store.promotions
    assert base.brief(scope, task=work["stored"][0]).items
    calls = {"search": lambda text: base.brief(scope, task=text)}
    return interleaved(calls, work["queries"][:SLOW_CALLS]) | interleaved(
        {"add": add}, work["writes"][:SLOW_CALLS]
    )


PEERS: dict[str, Callable[[Path, dict[str, list[str]], Path], Samples]] = {
    "Mem0": mem0,
    "Chroma": chroma,
    "fg-agent-knowledge": fg_agent_knowledge,
}


def main(peer: str, folder: str, kept: str, workload: str) -> None:
    Path(folder).mkdir()
    os.environ.update(MEM0_DIR=folder, MEM0_TELEMETRY="False", ANONYMIZED_TELEMETRY="False")
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    print(json.dumps(PEERS[peer](Path(folder), json.loads(Path(workload).read_text()), Path(kept))))


if __name__ == "__main__":
    main(*sys.argv[1:])
