"""Every API call and MCP tool, in the order of a claim's life."""

import time

from benchmarks.speed.stand import SPACE
from benchmarks.speed.stopwatch import METRICS_TOKEN, Stopwatch
from governance.rules.fields import MAX_STATEMENT_BYTES

# A segment in review mode, so that there is something to decide.
REVIEWED = f"{SPACE}/reviewed"
BATCH = 50


def prepare(watch: Stopwatch) -> None:
    policy = {"mode": "auto", "max_pending_per_agent": 10_000, "keep_questions_days": 30}
    watch.call("", f"PATCH /policy?scope={SPACE}", policy, "ada")
    watch.call("", f"PATCH /policy?scope={REVIEWED}", {"mode": "review", "required_fields": []}, "ada")


def waiting(watch: Stopwatch, text: str, **fields: object) -> str:
    """Proposes a claim that waits for review, and returns its path."""
    return f"/claims/{watch.call('', 'POST /claims', {'scope': REVIEWED, 'statement': text, **fields})['id']}"


def live(watch: Stopwatch, text: str) -> str:
    """Proposes and approves a claim, and returns its id."""
    path = waiting(watch, text)
    watch.call("", f"POST {path}/reviews", {"verdict": "approve"}, "ada")
    return path.removeprefix("/claims/")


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
    for scope in (SPACE, REVIEWED):
        call(f"GET /events?scope={scope}", by="ada")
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


def verdicts(watch: Stopwatch, texts: list[str]) -> None:
    """On proposals that have a counterpart."""
    for verdict, text in zip(("same_as", "conflicts", "replace"), texts, strict=True):
        other, path = live(watch, text), waiting(watch, f"It is no longer so that {text}")
        watch.call("GET /claims/{id}, with counterparts", f"GET {path}", None, "ada")
        watch.call(f"Verdict {verdict}", f"POST {path}/reviews", {"verdict": verdict, "other": other}, "ada")
    for verdict in ("publish", "unpublish"):
        watch.call(f"Verdict {verdict}", f"POST {path}/reviews", {"verdict": verdict, "basis": "Yes"}, "ada")


def longest(watch: Stopwatch, sentences: list[str]) -> None:
    text = " ".join(sentences).encode()[:MAX_STATEMENT_BYTES].decode(errors="ignore")
    with watch.timing(f"Proposing {len(text.encode()) / 1024:.0f} KiB"):
        path = waiting(watch, text)
    watch.open_page("Its card", f"queue?item={path.removeprefix('/claims/')}", target="detail")
    watch.call("Reading it with counterparts", f"GET {path}", None, "ada")


def batch(watch: Stopwatch, queries: list[str]) -> None:
    body = {"scope": SPACE, "requests": [{"body": query} for query in queries[:BATCH]]}
    with watch.timing(f"A batch of {BATCH}, until it is answered"):
        path = f"/resolutions/{watch.call('POST /resolutions', 'POST /resolutions', body)['id']}"
        while not watch.call("", f"GET {path}")["done"]:
            time.sleep(0.05)
    watch.call("GET /resolutions/{id}", f"GET {path}")


def publish(watch: Stopwatch, texts: list[str]) -> None:
    """Each round's article takes the place of the last one's."""
    row = {"id": f"p{time.monotonic_ns()}", "text": texts[0]}
    for flag in ("dry_run", "approve"):
        request = f"POST /imports?scope={SPACE}&source=ci&sync=true&{flag}=true"
        with watch.timing(f"POST /imports, sync and {flag}, until it is done"):
            path = f"/imports/{watch.call('POST /imports', request, row, 'ada')['id']}"
            while not watch.call("", f"GET {path}", None, "ada")["done"]:
                time.sleep(0.05)
        assert watch.call("GET /imports/{id}", f"GET {path}", None, "ada")["ok"]


def mcp(watch: Stopwatch, texts: list[str]) -> None:
    watch.tool("brief", scope=SPACE, task=texts[0][:80])
    watch.tool("resolve", scope=SPACE, body=texts[0][:80])
    watch.tool("feedback", scope=SPACE, body=texts[0][:80], verdict="wrong")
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
