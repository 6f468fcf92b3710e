"""Two web processes, a worker and beat, on PostgreSQL, Redis and a Chroma server; and each of them failing."""

import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import psycopg
import pytest

from deploy.topology import several_machines
from governance.actions.derived import MOST_AT_ONCE
from kbportal.threads import READERS
from retrieval.index.chroma import HTTP_TIMEOUT_SECONDS
from tests.cast import REQUIRED
from tests.connections.conftest import MailServer
from tests.installations import send_form, wait_until
from tests.mcp_client import in_session
from tests.operations.desks import desks
from tests.programs import program

LONG = "Some opening words about nothing much. " * 250


@pytest.fixture(scope="module")
def smtp():
    server = MailServer()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def topology(smtp):
    program("initdb", "postgresql")
    program("redis-server", "redis-server")
    # The database is empty and they start together, so this also has three processes race to migrate.
    with several_machines(workers=1, KB_EMAIL_URL=smtp.url, KB_EMAIL_FROM="kb@example.com") as running:
        running.desks = desks(running)
        yield running


@pytest.fixture
def desk(topology):
    wait_until(topology.desks[0].is_settled, "every part to be up")
    return topology.desks[0]


@pytest.fixture(scope="module")
def admin(topology):
    """Ada's browser. Each request has a connection of its own, so either web process may get it."""
    added = topology.run("person", "add", "ada", "--space=north", "--role=admin", "--email=ada@example.com")
    headers = {"Connection": "close"}
    with httpx.Client(base_url=topology.url, headers=headers, follow_redirects=True, timeout=60) as browser:
        send_form(browser, added.stdout.split()[-1], password="a long first password").raise_for_status()
        yield browser


@contextmanager
def failing(part, how):
    if how == "hanging":
        part.send(signal.SIGSTOP)
    elif how == "killed":
        part.kill()
    else:
        part.stop()
    try:
        yield
    finally:
        part.send(signal.SIGCONT) if how == "hanging" else part.start()
        part.wait_until_ready()


def submit(desk, *questions):
    batch = {"scope": "north", "requests": [{"body": question} for question in questions]}
    return desk.call("/resolutions", batch).raise_for_status().json()["id"]


def results(desk, batch):
    return wait_until(lambda: desk.call(f"/resolutions/{batch}").json()["results"], "the batch")


def test_indexing_batches_and_staleness_are_the_workers_work(topology, desk):
    question = "how do I descale the espresso machine?"
    with failing(topology.parts["worker-1"], "stopped"):
        assert topology.parts["worker-1"].process.returncode == 0
        article = desk.publish(f"{LONG}\n\n# Descaling\n\nDescale the espresso machine with citric acid.")
        batch = submit(desk, question, "who won the rowing regatta?")
        assert desk.health()["index_backlog"] > 0
        assert article["id"] in desk.resolve(question).text
        assert not desk.call(f"/resolutions/{batch}").json()["done"]
        with psycopg.connect(topology.parts["postgresql"].url) as database:
            aged = "now() - interval '100 days'"
            database.execute(
                f"UPDATE governance_claim SET next_state_at = {aged} WHERE digest = %s", [article["id"]]
            )
    found, missed = results(desk, batch)
    assert article["id"] in found
    assert missed is None
    # Queued by hand, as it otherwise runs only once a minute.
    send = "from governance.actions import jobs; jobs.queue('state_changes')"
    assert topology.run("shell", "-c", send).returncode == 0
    wait_until(lambda: "went_stale" in desk.call(f"/claims/{article['id']}/history").text, "the sweep")


def test_a_worker_imports_an_upload_which_the_browser_can_then_download(desk, admin):
    table = b"id,title,text\nlockers,Lockers,A locker is rented for a month at reception.\n"
    report = send_form(
        admin, "/s/north/imports", {"sources": ("help.csv", table)}, source="help", approve="on"
    ).url
    wait_until(lambda: "1 approved" in admin.get(report).text, "the import")
    wait_until(lambda: 'article_id: "lockers"' in desk.resolve("how do I rent a locker?").text, "the article")
    exported = admin.get("/s/north/export", params={"which": "live", "format": "jsonl"})
    assert "A locker is rented" in exported.text


@pytest.mark.usefixtures("admin")
def test_a_proposal_over_mcp_is_mailed_to_its_reviewer_and_briefed_once_approved(topology, desk, smtp):
    def call(tool, **arguments):
        headers = {"Authorization": f"Bearer {desk.member.agent_token}", "Connection": "close"}
        result = in_session(f"{topology.url}/mcp", headers, lambda client: client.call_tool(tool, arguments))
        assert not result.is_error, result.content
        return result.structured_content

    claim = call("propose", statement="Parcels are collected at four.", reviewer="ada", **REQUIRED)
    [mail] = wait_until(lambda: [m for m in smtp.received if "asks for" in m["Subject"]], "the mail")
    assert (mail.recipients, claim["url"] in mail.text) == (["ada@example.com"], True)
    desk.approve(claim).raise_for_status()
    assert call("brief", task="when are parcels collected?", format="json")["items"][0]["id"] == claim["id"]


@pytest.mark.usefixtures("admin")
def test_a_worker_finishes_a_recount_that_is_too_large_for_one_request(topology, desk, tmp_path):
    total, reviewed = MOST_AT_ONCE + 1, datetime.now(UTC).date() - timedelta(days=30)
    rows = "".join(f"{number},The bay is swept.,{reviewed}\n" for number in range(total))
    (tmp_path / "bays.csv").write_text(f"id,text,last_reviewed\n{rows}")
    imported = topology.run("import", tmp_path / "bays.csv", "--scope=north/bays", "--approve-as=ada")
    assert imported.returncode == 0, imported.stderr
    headers = {"Authorization": f"Bearer {topology.run('token', 'ada').stdout.strip()}"}

    def stale():
        with psycopg.connect(topology.parts["postgresql"].url) as database:
            query = "SELECT count(*) FROM governance_claim WHERE segment = 'bays' AND settled_state = 'stale'"
            return database.execute(query).fetchone()[0]

    with failing(topology.parts["worker-1"], "stopped"):
        policy = f"{topology.url}/api/v1/policy?scope=north/bays"
        httpx.patch(policy, json={"staleness_days": 10}, headers=headers, timeout=60).raise_for_status()
        assert stale() == 0
    wait_until(lambda: stale() == total, "the recount")
    assert desk.call("/claims?scope=north/bays&state=stale&limit=1").json()["items"][0]["verify_first"]
    assert topology.run("verify").returncode == 0


def test_metrics_add_up_over_the_web_processes(topology, desk):
    with ThreadPoolExecutor(8) as threads:
        assert {reply.status_code for reply in threads.map(desk.call, ["/inbox"] * 40)} == {200}
    headers = {"Authorization": f"Bearer {topology.env['KB_METRICS_TOKEN']}"}
    for _ in range(6):
        text = httpx.get(f"{topology.url}/metrics", headers=headers, timeout=60).text
        assert re.findall(r'_count\{method="GET",route="/api/v1/inbox",status="200"\} (\S+)', text) == [
            "40.0"
        ]


@pytest.mark.parametrize(("how", "thing"), [("killed", "stapler"), ("hanging", "projector")])
def test_without_redis_requests_work_and_the_workers_catch_up_later(topology, desk, how, thing):
    question = f"where is the {thing} kept?"
    with failing(topology.parts["redis"], how):
        article = desk.publish(f"The {thing} is kept on the second floor.")
        assert article["id"] in desk.resolve(question).text
        batch = submit(desk, question)
        assert list(desk.health()["down"]) == ["redis"]
    assert article["id"] in results(desk, batch)[0]


@pytest.mark.parametrize(("how", "thing"), [("killed", "bicycle shed"), ("hanging", "wine cellar")])
def test_without_chroma_everything_works_and_it_catches_up_later(topology, desk, how, thing):
    question = f"when does the {thing} close?"
    article = desk.publish(f"The {thing} closes at nine.")
    wait_until(desk.is_settled, "Chroma to have it")
    with failing(topology.parts["chroma"], how):
        with ThreadPoolExecutor(READERS) as threads:
            replies = list(threads.map(desk.resolve, [question] * 3 * READERS))
        assert all(article["id"] in reply.text for reply in replies)
        # Only calls that were under way when it stopped answering wait for it.
        waited = [reply for reply in replies if reply.elapsed.total_seconds() >= HTTP_TIMEOUT_SECONDS]
        assert len(waited) < len(replies)
        desk.publish(f"The {thing} has a blue door.")
        assert list(desk.health()["down"]) == ["chroma"]
    wait_until(desk.is_settled, "Chroma to catch up")


def test_every_process_recovers_after_postgresql_restarts(topology, desk):
    article = desk.publish("Visitors sign in at the front desk.")
    with failing(topology.parts["postgresql"], "stopped"):
        assert desk.call("/me").json()["code"] == "unavailable"
        page = httpx.get(f"{topology.url}/login", timeout=60)
        assert (page.status_code, "database is not answering" in page.text) == (503, True)
        assert "database" in desk.health()["down"]
    with ThreadPoolExecutor(8) as threads:
        assert {reply.status_code for reply in threads.map(desk.call, ["/me"] * 40)} == {200}
    assert article["id"] in results(desk, submit(desk, "where do visitors sign in?"))[0]


@pytest.mark.parametrize(
    ("other", "command", "advice"),
    [
        ({"KB_SECRET_KEY": ""}, ["serve", "--port", "0"], "the same KB_SECRET_KEY"),
        ({"KB_CHROMA_URL": "", "KB_REDIS_URL": ""}, ["reindex"], "the same KB_CHROMA_URL"),
    ],
)
def test_a_machine_that_disagrees_with_the_others_is_refused(
    topology, desk, tmp_path, other, command, advice
):
    environment = {**topology.env, "KB_DATA_DIR": str(tmp_path), **other}
    refused = subprocess.run(
        [*topology.command, *command], env=environment, capture_output=True, text=True, timeout=120
    )
    assert refused.returncode == 1
    assert advice in refused.stderr


def test_the_server_stops_with_an_error_if_its_web_processes_cannot_start(topology, tmp_path):
    crash = "import os, sys\nif '--multiprocessing-fork' in sys.orig_argv: os._exit(7)"
    (tmp_path / "sitecustomize.py").write_text(crash)
    stopped = subprocess.run(
        [*topology.command, "serve", "--port", "0", "--processes", "2"],
        env={**topology.env, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (stopped.returncode, stopped.stdout) == (1, "")
    assert "A web process ended with status 7 while starting" in stopped.stderr


def test_web_processes_end_with_their_parent(topology, desk):
    web = topology.parts["web"]
    web.process.kill()

    def is_closed():
        try:
            return not desk.health()
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    wait_until(is_closed, "the port to be given up")
    web.start()
    web.wait_until_ready()
