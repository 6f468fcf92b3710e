import shutil

import httpx
import pytest

from retrieval.index import embedding
from tests.data.make_stored import ASKED, TOKEN


@pytest.fixture
def other_model(tmp_path):
    """The usual weights with a tokenizer file that differs, which is enough to be another model."""
    tokenizer, weights = embedding._model_files(embedding.DEFAULT_MODEL)
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copy(weights, folder / "model.onnx")
    (folder / "tokenizer.json").write_bytes(tokenizer.read_bytes() + b"\n")
    return str(folder)


def resolve(installation):
    with installation.client(TOKEN) as scout:
        return scout.post("/resolve?scope=support", json={"body": ASKED})


def test_reindex_works_beside_a_server_and_is_how_the_model_is_changed(stored, other_model):
    stored.serve()
    stored.run("reindex")
    assert httpx.get(f"{stored.url}/healthz").json()["index_backlog"] == 0
    assert resolve(stored).status_code == 200

    stored.env["KB_EMBEDDING_MODEL"] = other_model
    refusal = stored.run("reindex", check=False)
    assert (refusal.returncode, "Stop" in refusal.stderr, resolve(stored).status_code) == (1, True, 200)
    assert "Stop it" in stored.run("restore", __file__, check=False).stderr

    stored.stop()
    stored.serve()
    assert "kbportal reindex" in resolve(stored).json()["detail"]
    stored.stop()
    stored.run("reindex")
    stored.serve()
    assert resolve(stored).status_code == 200
