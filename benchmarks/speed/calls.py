"""Every API call and MCP tool, in the order of a claim's life."""

import time

from benchmarks.speed.stand import SPACE
from benchmarks.speed.stopwatch import Stopwatch

# A segment in review mode, so that there is something to decide.
REVIEWED = f"{SPACE}/reviewed"
BATCH = 50
METRICS_TOKEN = "the-token-that-reads-the-metrics"


def prepare(watch: Stopwatch) -> None:
    watch.call("", f"PATCH /policy?scope={SPACE}", {"mode": "auto", "max_pending_per_agent": 10_000}, "ada")
    watch.call("", f"PATCH /policy?scope={REVIEWED}", {"mode": "review", "required_fields": []}, "ada")


def waiting(watch: Stopwatch, text: str, **fields: object) -> str:
    """Proposes a claim that waits for review, and returns its path."""
    return f"/claims/{watch.call('', 'POST /claims', {'scope': REVIEWED, 'statement': text, **fields})['id']}"


def reads(watch: Stopwatch, query: str, space: str = SPACE) -> tuple[list[str], list[bytes]]:
    """Returns the texts that were briefed, and the article if there was one."""
    briefing = watch.call(f"Briefing in {space}", "POST /briefings", {"scope": space, "task": query})
    watch.call(
        f"Markdown briefing in {space}",
        "POST /briefings",
        {"scope": space, "task": query, "format": "markdown"},
    )
    answer = watch.call(f"Resolve in {space}", f"POST /resolve?scope={space}", {"body": query})
    return [item["statement"] for item in briefing["items"]], answer.split(b"\n---\n")[1:]


def propose(watch: Stopwatch, text: str) -> None:
    watch.call("Propose", "POST /claims", {"scope": SPACE, "statement": text})


def api(watch: Stopwatch, texts: list[str]) -> None:
    def call(request: str, body: object = None, by: str = "bot", of: str = "") -> dict[str, str]:
        reply: dict[str, str] = watch.call(request, request.replace("{id}", of.split("/")[-1]), body, by)
        return reply

    source = f"https://example.com/{time.monotonic_ns()}"
    episode = call("POST /episodes", {"scope": SPACE, "kind": "observation", "content": texts[0]})["id"]
    call("GET /episodes/{id}", of=episode)
    claim = waiting(watch, texts[0], refs=[source], topics=["measured"])
    call("POST /claims/{id}/comments", {"text": "How do you know?"}, "ada", claim)
    call("POST /claims/{id}/reviews", {"verdict": "approve"}, "ada", claim)
    call("POST /claims/{id}/endorsements", {"verdict": "corroborate", "basis": "Seen"}, "ada", claim)
    call("GET /claims/{id}", of=claim)
    call("GET /claims/{id}/history", of=claim)
    watch.call("GET /events", f"GET /events?scope={SPACE}", None, "ada")
    note = {"scope": SPACE, "statement": texts[0], "audience": "agent"}
    watch.call("Propose a private note", "POST /claims", note)
    call("POST /invalidations", {"scope": SPACE, "uri": source})
    call("POST /claims/{id}/corrections", {"reason": "Clearer", "statement": texts[1]}, "ada", claim)
    call("POST /claims/{id}/retirement", {"reason": "Mistaken"}, of=waiting(watch, texts[2]))
    for path in ("me", "inbox", "openapi.json", f"episodes?scope={SPACE}", f"policy?scope={SPACE}"):
        call(f"GET /{path}")
    for query in (SPACE, f"{SPACE}&state=superseded", f"{SPACE}&state=stale", REVIEWED):
        call(f"GET /claims?scope={query}")
    call(f"PATCH /policy?scope={REVIEWED}", {"max_objections_per_agent": 25 + len(texts[0])}, "ada")
    watch.open_page("GET /healthz", "/healthz")
    watch.send("GET /metrics", "/metrics", None, {"Authorization": f"Bearer {METRICS_TOKEN}"})


def batch(watch: Stopwatch, queries: list[str]) -> None:
    body = {"scope": SPACE, "requests": [{"body": query} for query in queries[:BATCH]]}
    with watch.timing(f"A batch of {BATCH}, until it is answered"):
        path = f"/resolutions/{watch.call('POST /resolutions', 'POST /resolutions', body)['id']}"
        while not watch.call("", f"GET {path}")["done"]:
            time.sleep(0.05)
    watch.call("GET /resolutions/{id}", f"GET {path}")
    row = {"id": f"p{time.monotonic_ns()}", "text": queries[0]}
    started = watch.call("POST /imports", f"POST /imports?scope={SPACE}&source=ci&dry_run=true", row, "ada")
    while not watch.call("GET /imports/{id}", f"GET /imports/{started['id']}", None, "ada")["done"]:
        time.sleep(0.05)


def mcp(watch: Stopwatch, texts: list[str]) -> None:
    watch.tool("brief", scope=SPACE, task=texts[0][:80])
    watch.tool("resolve", scope=SPACE, body=texts[0][:80])
    watch.tool("observe", scope=SPACE, kind="observation", content=texts[0])
    claim = watch.tool("propose", scope=REVIEWED, statement=texts[0])["id"]
    watch.call("", f"POST /claims/{claim}/comments", {"text": "How do you know?"}, "ada")
    watch.tool("inbox")
    watch.tool("answer", id=claim, text="I saw it.")
    watch.tool("get", id=claim)
    watch.tool("retire", id=claim, reason="Mistaken")
    other = watch.call("", f"GET /claims?scope={SPACE}&state=validated")["items"][len(texts[0]) % 50]
    watch.tool("endorse", id=other["id"], verdict="corroborate", basis=texts[1])
    watch.tool("report_change", scope=SPACE, uri=f"https://example.com/{claim}")


def whole_space(watch: Stopwatch, texts: list[str]) -> None:
    """The calls that may touch every claim, or rewrite the database."""
    policy = f"PATCH /policy?scope={SPACE}"
    watch.call("PATCH /policy, staleness_days", policy, {"staleness_days": 120}, "ada")
    topics = ["security", "privacy", "legal", {"name": "pricing", "triggers": ["discount"]}]
    watch.call("PATCH /policy, protected_topics", policy, {"protected_topics": topics}, "ada")
    episode = watch.call("", "POST /episodes", {"scope": SPACE, "kind": "outcome", "content": texts[0]})
    for kind, path in (("claims", waiting(watch, texts[0])), ("episodes", f"/episodes/{episode['id']}")):
        watch.call(f"POST /{kind}/{{id}}/redaction", f"POST {path}/redaction", {"reason": "Private"}, "ada")
