"""Every page, as an admin's browser asks for it."""

import re
import time

from benchmarks.speed.calls import live, waiting
from benchmarks.speed.stand import SPACE
from benchmarks.speed.stopwatch import PASSWORD, Stopwatch

VIEWS = {
    "Today": "",
    "Sidebar counts": "counts",
    "Space switcher": "spaces",
    "Review queue": "queue",
    "Review queue, asked of you": "queue?show=asked",
    "Review queue, waiting for others": "queue?show=others",
    "Review queue, deferred": "queue?show=deferred",
    "Review queue, a rare topic": "queue?topic=measured",
    "Review queue, a rare reason": "queue?reason=lookalike",
    "Review queue, one proposer": "queue?agent=bot",
    "Review queue, one segment": f"queue?scope={SPACE}/reviewed",
    "Review queue, a rare word": "queue?q=volcano",
    "Disputes": "disputes",
    "Stale": "stale",
    "Stale, provisional": "stale?show=provisional",
    "Protected topics": "topics",
    "Knowledge": "knowledge",
    "Knowledge, two words": "knowledge?q=blood+cells",
    "Knowledge, a common word": "knowledge?q=first",
    "Knowledge, live": "knowledge?state=live",
    "Knowledge, stale": "knowledge?state=stale",
    "Knowledge, for customers": "knowledge?state=for_customers",
    "Knowledge, internal": "knowledge?state=internal",
    "Knowledge, not served": "knowledge?state=unused",
    "Knowledge, a topic": "knowledge?topic=measured",
    "Knowledge, an author": "knowledge?author=bot",
    "Propose": "propose",
    "Playground": "playground",
    "Playground, briefing": "playground/briefing",
    "Answers": "answers",
    "Answers, finding an article": "answers/articles?find=blood+cells",
    "Answers, gaps": "answers/gaps",
    "Answers, quality": "answers/quality",
    "Answers, examples": "answers/examples",
    "Answers, examples with a word": "answers/examples?q=volcano",
    "Insights": "insights",
    "History": "history",
    "History, filtered": "history?action=approved&actor=ada&since=2020-01-01",
    "History, its check": "history/check",
    "Policy": "policy",
    "Policy, a trial": "policy/try",
    "Policy, versions": "policy/versions",
    "People": "people",
    "An agent": "people/bot",
    "Access log": "access-log",
    "Access log, filtered": "access-log?kind=failed&name=ada",
    "Invite": "invite",
    "Add an agent": "add-agent",
    "Add a space": "add-space",
    "Imports": "imports",
    "Webhooks": "webhooks",
    "Account": "/account",
    "Log in": "/login",
    "API reference": "/api/v1/docs",
}


def look(watch: Stopwatch) -> None:
    for name, path in VIEWS.items():
        watch.open_page(name, path)
    claim = watch.call("", f"GET /claims?scope={SPACE}", by="ada")["items"][-1]["id"]
    watch.open_page("A claim", f"/claims/{claim}")
    watch.open_page("Review queue, opening an item", f"queue?item={claim}", target="detail")


def post_forms(watch: Stopwatch, texts: list[str]) -> None:
    first, second, *others = (waiting(watch, text).removeprefix("/claims/") for text in texts[:7])
    watch.open_page("Approving", "queue", {"claim": first, "do": "approve"})
    correction = {"claim": second, "do": "correct", "reason": "Clearer", "statement": texts[7]}
    watch.open_page("Correcting", "queue", correction)
    watch.open_page(
        "Rejecting five at once", "queue", {"selected": others, "do": "reject", "basis": "Not ours"}
    )
    watch.open_page("Playground, a ticket", "playground", {"body": texts[0][:80]})
    watch.open_page("Playground, a task", "playground/briefing", {"task": texts[0][:80]})
    watch.open_page(
        "Policy, trying a text", "policy/try", {"statement": texts[0], "epistemic_status": "observed"}
    )
    watch.open_page("Proposing", "propose", {"statement": texts[8], "do": "propose"})
    watch.open_page(
        "Previewing a protected topic", "topics", {"do": "add", "name": "tax", "triggers": "duty"}
    )
    name = f"n{time.monotonic_ns()}"
    watch.open_page("Inviting a person", "invite", {"name": f"p{name}", "role": "reader", "weight": 1})
    watch.open_page("Adding an agent", "add-agent", {"name": f"a{name}", "role": "reader", "weight": 1})
    watch.open_page("Logging in", "/login", {"name": "ada", "password": PASSWORD})


def counterparts(watch: Stopwatch, texts: list[str]) -> None:
    for verdict, text in zip(("same_as", "conflicts", "replace"), texts, strict=True):
        other = live(watch, text)
        claim = waiting(watch, f"It is no longer so that {text}").removeprefix("/claims/")
        card = watch.open_page("A card with counterparts", f"queue?item={claim}", target="detail")
        assert other.encode() in card.body
        watch.open_page(f"Deciding {verdict}", "queue", {"claim": claim, "do": verdict, "other": other})
    for verdict in ("publish", "unpublish"):
        form = {"selected": claim, "do": verdict, "basis": "Yes"}
        watch.open_page(f"Ticking, to {verdict}", "knowledge", form)


def tokens(watch: Stopwatch) -> None:
    form = {"do": "token", "name": "measured", "only": ["resolve", "feedback"], "space": SPACE}
    for whose, path in (("one's own", "/account"), ("an agent's", "people/bot")):
        page = watch.open_page(f"Making a token, {whose}", path, form).body.decode()
        newest = max(map(int, re.findall(r'name="token" value="(\d+)"', page)))
        watch.open_page(f"Revoking a token, {whose}", path, {"do": "revoke", "token": newest})


def upload(watch: Stopwatch, texts: list[str]) -> None:
    rows: list[object] = [{"id": f"u{time.monotonic_ns()}", "text": text} for text in texts]
    with watch.timing(f"Uploading {len(texts)} articles, until they are read"):
        sent = watch.post_file("", "imports", "sources", rows, source="uploads")
        while b"every 1s" in watch.open_page("", sent.headers["Location"], target="report").body:
            time.sleep(0.05)
    watch.open_page("An import's report", sent.headers["Location"])


def check_history(watch: Stopwatch) -> None:
    with watch.timing("Checking the history, until it is done"):
        watch.open_page("", "history/check", {})
        while b"every 2s" in watch.open_page("", "history/check").body:
            time.sleep(0.2)


def download(watch: Stopwatch) -> None:
    watch.open_page("Downloading an export", "export?which=live&format=jsonl")
    watch.open_page("Downloading a zip", "export?which=live&format=zip")
    watch.open_page("Downloading the history", "history.csv")
