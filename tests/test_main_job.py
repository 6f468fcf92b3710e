"""The product's spine, in real processes."""

import shutil
import stat

import httpx

from tests.cast import REQUIRED

RUNBOOK = "# Worker restarts\r\n\r\nA worker that keeps restarting is usually out of memory.  \r\nRaise its limit.\r\n"
QUESTION = {"body": "my worker keeps restarting, why?"}


def test_knowledge_flows_from_proposal_to_answer_and_outlives_the_server_and_its_index(
    installation, tmp_path
):
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks/restarts.md").write_bytes(f"---\ntitle: Worker restarts\n---\n{RUNBOOK}".encode())
    assert "/welcome/" in installation.serve()
    assert stat.S_IMODE(installation.folder.stat().st_mode) == 0o700
    installation.run("space", "add", "ops")
    assert (
        f"{installation.url}/welcome/"
        in installation.run("person", "add", "mina", "--space", "ops", "--role", "admin").stdout
    )
    installation.run("agent", "add", "scout", "--space", "ops")
    assert (
        "1 waiting for review" in installation.run("import", tmp_path / "runbooks", "--scope", "ops").stdout
    )
    tokens = installation.token("scout"), installation.token("mina")
    scout, mina = map(installation.client, tokens)

    def briefed():
        return [
            item["id"]
            for item in scout.post("/briefings", json={"scope": "ops", "task": "deploy days"}).json()["items"]
        ]

    claim = scout.post(
        "/claims", json={"scope": "ops", "statement": "We deploy on Tuesdays.", **REQUIRED}
    ).json()
    assert scout.post("/resolve?scope=ops", json=QUESTION).status_code == 204
    assert briefed() == []
    for waiting in mina.get("/claims?scope=ops&state=proposed").json()["items"]:
        mina.post(f"/claims/{waiting['id']}/reviews", json={"verdict": "approve"}).raise_for_status()

    for disturbance in (None, "restart", "lose the index"):
        if disturbance:
            assert installation.stop() == 0
            assert "Traceback" not in installation.log.read_text()
            if disturbance == "lose the index":
                shutil.rmtree(installation.folder / "chroma")
            assert "/welcome/" not in installation.serve()
            scout = installation.client(tokens[0])
        answer = scout.post("/resolve?scope=ops", json=QUESTION)
        _, front_matter, text = answer.content.split(b"---\n", 2)
        assert text == RUNBOOK.encode()
        assert b'article_id: "restarts.md"\nlast_reviewed: 2' in front_matter
        assert (
            scout.post("/resolve?scope=ops", json={"body": "how do I feed a sourdough starter?"}).status_code
            == 204
        )
        assert briefed() == [claim["id"]]
    installation.wait_for_index()
    assert httpx.get(f"{installation.url}/healthz").json() == {"status": "ok", "index_backlog": 0}
    assert "events verify" in installation.run("verify").stdout


def test_a_second_server_on_the_same_folder_is_refused(installation):
    installation.serve()
    second = installation.run("serve", "--port", "0", check=False)
    assert second.returncode == 1
    assert "Another kbportal process is using the data folder" in second.stderr


def test_a_model_that_is_not_there_stops_the_start_with_advice(installation, tmp_path):
    installation.env["KB_EMBEDDING_MODEL"] = str(tmp_path)
    failed = installation.run("serve", "--port", "0", check=False)
    assert failed.returncode == 1
    assert "ONNX sentence model" in failed.stderr
    assert "Traceback" not in failed.stderr
