import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import httpx

from kbportal.threads import READERS, WRITERS
from tests.installations import PATIENCE_SECONDS, send_form
from tests.operations.desks import desks

QUESTION = "where do visitors sign in?"
# Well short of the minute after which writers give up, and free their threads.
READ_SECONDS = 20


def test_readers_are_answered_however_many_writers_wait(installation):
    installation.serve()
    desk = desks(installation)[0]
    article = desk.publish("Visitors sign in at the front desk.")
    link = installation.run("person", "add", "ada", "--space=north", "--role=admin").stdout.split()[-1]
    browser = httpx.Client(base_url=installation.url, follow_redirects=True, timeout=READ_SECONDS)
    send_form(browser, link, password="a long first password").raise_for_status()
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]

    def tool(name, timeout=READ_SECONDS, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        headers = {"Authorization": f"Bearer {desk.member.agent_token}", "Accept": "application/json"}
        body = call | {"params": {"name": name, "arguments": arguments}}
        reply = browser.post("/mcp", json=body, headers=headers, timeout=timeout)
        assert not reply.json()["result"]["isError"], reply.text
        return reply

    episode = {"scope": "north", "kind": "observation", "content": "The door sticks."}
    agents = [{"name": f"new{n}", "role": "reader", "weight": 1} for n in range(READERS + WRITERS)]
    writes = [
        lambda: desk.call("/episodes", episode),
        lambda: tool("observe", PATIENCE_SECONDS, **episode),
        lambda: browser.post("/s/north/add-agent", data=agents.pop(), timeout=PATIENCE_SECONDS),
    ] * (READERS + WRITERS)
    tool("inbox")
    database = sqlite3.connect(installation.folder / "kbportal.sqlite3", timeout=60, isolation_level=None)
    with closing(browser), ThreadPoolExecutor(len(writes)) as threads:
        with closing(database):
            database.execute("BEGIN IMMEDIATE")
            waiting = [threads.submit(write) for write in writes]
            assert not wait(waiting, timeout=2).done
            for reply in (
                desk.call(f"/claims/{article['id']}", timeout=READ_SECONDS),
                desk.call("/briefings", {"scope": "north", "task": QUESTION}, timeout=READ_SECONDS),
                desk.call("/resolve?scope=north", {"body": QUESTION}, timeout=READ_SECONDS),
                tool("brief", task=QUESTION),
                tool("resolve", body=QUESTION),
                tool("get", id=article["id"]),
                browser.get("/s/north/knowledge"),
                browser.post("/s/north/playground", data={"body": QUESTION}),
                browser.post("/s/north/playground/briefing", data={"task": QUESTION}),
            ):
                assert "front desk" in reply.text, reply.url
            for path in ("/healthz", "/s/north/", "/s/north/queue"):
                browser.get(path).raise_for_status()
            assert not any(write.done() for write in waiting)
        assert all(write.result().is_success for write in waiting)
