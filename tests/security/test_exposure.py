"""What a running server shows to the network and to the machine's other users."""

import re

from retrieval.index import embedding
from tests.data.make_stored import ASKED, TOKEN
from tests.programs import program


def test_with_the_model_cached_the_server_calls_nobody_and_keeps_its_files_to_itself(stored, tmp_path):
    embedding.embedder()
    # Traced at the system call, since Chroma and the model run outside Python.
    calls = tmp_path / "calls"
    strace = [program("strace", "strace"), "-Dfq", "--seccomp-bpf", "-o", calls]
    stored.command = [*strace, "-e", "trace=bind,connect,sendto,sendmsg,sendmmsg", *stored.command]
    stored.folder.chmod(0o755)
    stored.serve()
    stored.wait_for_index()
    with stored.client(TOKEN) as scout:
        claim = {
            "scope": "support",
            "statement": "![Lifts](https://a.example/x.png)",
            "refs": ["https://a.example/"],
        }
        assert scout.post("/claims", json=claim).status_code == 201
        assert scout.post("/resolve?scope=support", json={"body": ASKED}).status_code == 200
        assert scout.post("/briefings", json={"scope": "support", "task": ASKED}).json()["items"]
    stored.stop()
    addressed = re.findall(r"(\w+)\(.*sa_family=AF_INET.*", calls.read_text())
    assert set(addressed) == {"bind"}
    assert stored.folder.stat().st_mode & 0o777 == 0o700
    assert (stored.folder / "secret_key").stat().st_mode & 0o777 == 0o600
