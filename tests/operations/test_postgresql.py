"""PostgreSQL as operators set it up, behind a pooler or with too few rights, and when it or a client stalls."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from deploy import services
from governance.db.writing import ADVISORY_LOCK
from kbportal.threads import READERS
from tests.installations import Installation, wait_until
from tests.operations.desks import desks
from tests.programs import program


@pytest.fixture(scope="module")
def postgresql():
    program("initdb", "postgresql")
    with services.scratch_folder() as folder, services.postgresql(folder, durable=False) as server:
        server.wait_until_ready()
        yield server


@pytest.fixture(scope="module")
def pooled(postgresql):
    """A running server that reaches its database through PgBouncer."""
    program("pgbouncer", "pgbouncer")
    folder = postgresql.log.parent
    pooler = services.pgbouncer(folder, postgresql.url)
    made = Installation(folder / "pooled", KB_DATABASE_URL=pooler.url)
    try:
        made.start(pooler)
        made.serve()
        made.desk = desks(made)[0]
        yield made
    finally:
        made.stop()


def sql(url, *statements):
    with psycopg.connect(url, autocommit=True) as database:
        for statement in statements:
            database.execute(statement)


def shell(installation, code):
    return installation.run("shell", "--no-imports", "-c", code).stdout.strip()


@contextmanager
def paused(server):
    """Each of its processes leads a group of its own."""
    pid = server.process.pid
    os.kill(pid, signal.SIGSTOP)
    children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    try:
        for child in children:
            os.kill(child, signal.SIGSTOP)
        yield
    finally:
        for each in (*children, pid):
            os.kill(each, signal.SIGCONT)


def test_it_works_through_a_pooler_with_its_session_settings(pooled):
    article = pooled.desk.publish("Visitors sign in at the front desk.")
    for _ in range(4):  # By then its queries are prepared.
        assert article["id"] in pooled.desk.resolve("where do visitors sign in?").text
    ask = "from django.db import connection as c; print(*c.cursor().execute('SHOW jit').fetchone())"
    assert shell(pooled, ask) == "off"


def test_while_it_is_paused_requests_and_the_health_check_answer_503(postgresql, pooled):
    desk = pooled.desk
    assert desk.call("/me").status_code == 200
    with paused(postgresql), ThreadPoolExecutor(5 * READERS) as threads:
        write = threads.submit(desk.propose, "The lift is serviced in May.")
        reads = threads.map(desk.call, ["/me"] * 4 * READERS)
        assert "database" in desk.health()["down"]
        assert {reply.json()["code"] for reply in (*reads, write.result())} == {"unavailable"}
    wait_until(desk.is_settled, "the database")
    assert desk.propose("The lift is serviced in May.").status_code == 201


def test_a_long_statement_is_not_taken_for_a_pause(postgresql, pooled, installation):
    installation.env["KB_DATABASE_URL"] = f"{postgresql.url}?connect_timeout=2"
    sleep = "from django.db import connection as c; c.cursor().execute('SELECT pg_sleep(5)'); print('slept')"
    assert shell(installation, sleep) == "slept"


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_an_idle_holder_of_the_write_lock_is_ended(postgresql, installation, in_a_batch):
    installation.env["KB_DATABASE_URL"] = postgresql.url
    holder = psycopg.connect(postgresql.url)
    holder.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
    if in_a_batch:
        holder.pgconn.enter_pipeline_mode()
        holder.pgconn.send_query_params(b"SELECT 1", None)
        holder.pgconn.send_flush_request()
        holder.pgconn.flush()
    began = time.monotonic()
    impatient = "from governance.db import writing as w; w.IDLE_HOLDER_SECONDS, w.WAIT_STEP_SECONDS = 3, 1"
    assert shell(installation, f"{impatient}\nwith w.writing(): print('written')") == "written"
    assert time.monotonic() - began > 3
    holder.close()


@pytest.mark.parametrize(
    ("name", "options", "set_up", "advice"),
    [
        ("latin", "ENCODING 'LATIN1' TEMPLATE template0", [], "has the encoding LATIN1"),
        (
            "guest",
            "",
            ["REVOKE CREATE ON SCHEMA public FROM PUBLIC"],
            "GRANT USAGE, CREATE ON SCHEMA public TO guest",
        ),
        (
            "tenant",
            "",
            ["GRANT ALL ON SCHEMA public TO tenant", "CREATE TABLE governance_claim ()"],
            "tenant does not own the table governance_claim",
        ),
        ("standby", "", ["ALTER ROLE standby SET default_transaction_read_only = on"], "it is read-only"),
    ],
)
def test_an_unfit_database_is_refused_with_advice(postgresql, installation, name, options, set_up, advice):
    sql(postgresql.url, f"CREATE ROLE {name} LOGIN PASSWORD 'hunter22'", f"CREATE DATABASE {name} {options}")
    url = f"{postgresql.url.removesuffix('postgres')}{name}"
    sql(url, *set_up)
    installation.env["KB_DATABASE_URL"] = f"postgresql://{name}:hunter22@{url.partition('@')[2]}"
    refused = installation.run("verify", check=False)
    assert (refused.returncode, advice in refused.stderr) == (1, True), refused.stderr
    assert "Traceback" not in refused.stderr


def test_an_old_server_is_named(postgresql, installation, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import psycopg; psycopg.ConnectionInfo.server_version = 130009"
    )
    installation.env |= {"KB_DATABASE_URL": postgresql.url, "PYTHONPATH": str(tmp_path)}
    refused = installation.run("verify", check=False)
    assert "PostgreSQL 14 or later is required (found 13.9)" in refused.stderr
    assert "Traceback" not in refused.stderr
