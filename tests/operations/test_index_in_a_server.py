"""The index and the jobs in a real server: under limits, beside a held lock, and when it is stopped."""

import json
import signal
import sqlite3
from contextlib import closing

import httpx

from deploy import services
from retrieval.index.indexing import COLLECTIONS_FOR_ANY_SPACE
from tests.cast import REQUIRED
from tests.installations import wait_until
from tests.operations.desks import desks

SPACES = 1000
FILL = f"""
import json
from governance.actions import members, tokens
from governance.db.writing import writing
from retrieval.proposing import propose
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.content import Proposal
made = []
with writing():
    for n in range({SPACES}):
        members.add_space(f"s{{n}}", by=OPERATOR)
        members.grant(members.Member(name=f"bot{{n}}", kind="agent", space=f"s{{n}}", role="contributor"), by=OPERATOR)
        note = Proposal(scope=f"s{{n}}", statement="Lunch is served at noon.", audience="agent", **{REQUIRED!r})
        claim = propose(note, by=caller_named(f"bot{{n}}", "api")).claim
        made.append((claim.digest, tokens.issue_token(f"bot{{n}}", "tests", by=OPERATOR)))
print(json.dumps(made))
"""


def test_a_thousand_spaces_work_under_the_usual_limit_of_open_files(installation):
    installation.run("space", "add", "first")
    made = json.loads(installation.run("shell", "--no-imports", "-c", FILL).stdout)
    installation.command = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *installation.command]
    installation.serve()
    with closing(sqlite3.connect(installation.folder / "kbportal.sqlite3")) as database:
        collections = "SELECT * FROM retrieval_chromacollection"
        wait_until(
            lambda: len(database.execute(collections).fetchall()) >= COLLECTIONS_FOR_ANY_SPACE, "Chroma"
        )
    with httpx.Client(base_url=installation.url, timeout=60) as http:
        for n, (claim, token) in enumerate(made):
            task, headers = {"scope": f"s{n}", "task": "when is lunch"}, {"Authorization": f"Bearer {token}"}
            assert claim in http.post("/api/v1/briefings", json=task, headers=headers).text
        assert http.get("/healthz").status_code == 200
    assert "Chroma failed" not in installation.log.read_text()


def test_a_withheld_article_is_reported_without_waiting_for_the_write_lock(installation):
    installation.serve()
    desk = desks(installation)[0]
    article = desk.publish("Refunds reach the original card within five days.")
    objection = {"verdict": "contradict", "basis": "It took ten"}
    desk.call(f"/claims/{article['id']}/endorsements", objection, reviewing=True).raise_for_status()
    with closing(sqlite3.connect(installation.folder / "kbportal.sqlite3", isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert desk.resolve("When does a refund reach my card?").headers["KB-Abstained"] == "disputed"
        writer.execute("ROLLBACK")
        marked = "SELECT 1 FROM governance_claim WHERE withheld_at IS NOT NULL"
        wait_until(lambda: writer.execute(marked).fetchall(), "the mark")


def test_sigterm_ends_a_server_whose_job_never_returns_and_the_job_goes_on_after_a_restart(
    installation, tmp_path
):
    (tmp_path / "stuck.py").write_text(
        "import pathlib, time\n"
        "class Stuck:\n"
        "    def score(self, *args):\n"
        f"        pathlib.Path({str(tmp_path / 'started')!r}).touch()\n"
        "        time.sleep(3600)\n"
    )
    usual = installation.env
    installation.env = {**usual, "PYTHONPATH": str(tmp_path), "KB_RETRIEVER": "stuck.Stuck"}
    installation.serve()
    desk = desks(installation)[0]
    article = desk.publish("Refunds reach the original card within five days.")
    requests = [{"body": "When does a refund reach my card?"}]
    batch = desk.call("/resolutions", {"scope": desk.member.space, "requests": requests}).json()["id"]
    wait_until((tmp_path / "started").exists, "the job")
    assert installation.stop(signal.SIGTERM) == 0
    installation.env = usual
    installation.serve()
    desk = desk._replace(url=installation.url)
    wait_until(lambda: article["id"] in desk.call(f"/resolutions/{batch}").text, "the batch")


def test_a_proxy_in_the_environment_is_not_used_for_chroma(installation, tmp_path):
    with services.chroma(tmp_path) as chroma:
        chroma.wait_until_ready()
        nobody = f"http://127.0.0.1:{services.free_port()}"
        installation.env = {
            name: value for name, value in installation.env.items() if "proxy" not in name.lower()
        }
        installation.env |= {"KB_CHROMA_URL": chroma.url, "HTTP_PROXY": nobody}
        installation.serve()
        desk = desks(installation)[0]
        desk.publish("Refunds reach the original card within five days.")
        wait_until(desk.is_settled, "Chroma to be filled")
