import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from retrieval.index import embedding
from retrieval.index.embedding import DEFAULT_MODEL, Embedder, ModelUnavailable

TEXTS = ["Refunds take five days.", "", "退款", "word " * 100_000, "\x00 [SEP]"]


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture
def folder(embedder, tmp_path):
    tokenizer, _ = embedding._model_files(DEFAULT_MODEL)
    return shutil.copytree(tokenizer.parent, tmp_path / "m")


@pytest.fixture
def offline(embedder, monkeypatch):
    def refuse(*args, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr(embedding, "hf_hub_download", refuse)


def test_any_text_gets_a_unit_vector(embedder):
    vectors = embedder.embed(TEXTS)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert embedder.embed([]).shape == (0, embedder.dimensions)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(embedder):
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder.embed([text])[0], TEXTS))
    assert np.array_equal(alone, embedder.embed(TEXTS))


def test_a_cached_model_loads_without_the_network(embedder, offline):
    assert Embedder().identity == embedder.identity


def test_a_model_is_fetched_at_its_revision_and_other_weights_in_the_cache_are_not_taken(
    monkeypatch, tmp_path
):
    asked = []

    def download(model, file, revision):
        asked.append((file, revision))
        return tmp_path / file

    cached = {"tokenizer.json": "tokenizer.json", "onnx/model.onnx": "model.onnx"}
    monkeypatch.setattr(embedding, "try_to_load_from_cache", lambda model, file, revision: cached.get(file))
    monkeypatch.setattr(embedding, "hf_hub_download", download)
    for model in ("", "example/other@v2"):
        with pytest.raises(ModelUnavailable):
            Embedder(model)
    assert asked == [
        ("onnx/model_quantized.onnx", revision) for revision in (embedding.DEFAULT_REVISION, "v2")
    ]


def test_a_model_that_cannot_be_downloaded_says_what_to_do(offline):
    with pytest.raises(ModelUnavailable, match=r"KB_EMBEDDING_MODEL to a folder.*no route"):
        Embedder("example/not-cached")


def test_the_identity_follows_the_models_content_and_not_its_place(embedder, folder):
    assert Embedder(str(folder)).identity == embedder.identity
    tokenizer = folder / "tokenizer.json"
    tokenizer.write_bytes(tokenizer.read_bytes().replace(b'"lowercase": true', b'"lowercase": false'))
    assert Embedder(str(folder)).identity != embedder.identity


def test_a_folder_without_a_model_names_the_files_it_needs(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"tokenizer\.json"):
        Embedder(str(tmp_path))


def test_damaged_weights_are_a_clear_error(folder):
    (folder / "onnx/model_quantized.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelUnavailable, match="cannot be loaded"):
        Embedder(str(folder))


def test_the_model_knows_which_texts_it_cannot_read(embedder):
    assert embedder.familiarity("How long do refunds take?") > 0.8
    for text in [
        "Как вернуть деньги?",
        "退款需要多久",
        "¿Cuál es la capital de Francia?",
        "ERR_4012",
        "4012",
    ]:
        assert embedder.familiarity(text) < 0.4, text
