"""Whether time and memory grow in proportion, from a quarter of each limit to the limit itself.

Usage: python -m benchmarks.limits [JOB...]
Each job is run on several awkward inputs, and the costliest is shown. Time is processor time, and memory the
peak of what Python allocates. Exits with 1 if four times the input costs more than eight times as much.
"""

import os
import random
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import django

from governance.errors import SecretDetected
from governance.rules.fields import MAX_STATEMENT_BYTES

MAX_GROWTH = 8
# Below these, a ratio is noise.
LEAST_SECONDS = 0.02
LEAST_BYTES = 1_000_000

# Each is repeated to fill a text. They begin a pattern again and again without finishing it.
HARD_TO_SCREEN = [
    "a", " ", "\n", "0", "1 ", "+1", "a@", "a.", "a@a.", "@", "://", "://a:", "://a:pass@b ",
    "eyJ", ".eyJ", "-eyJ.", "sk-", "sk-proj-", "ghp_", "kbp_x_", "glpat-", "glagent-x", "xoxb-1-", "AKIA",
    "pypi-AgEIcHlwaS5vcmc", "hvs.a_", "BEGIN PRIVATE KEY", "BEGIN PRIVATE KEY-----\nA: ",
    "password", "password=", "token: word ", "token=a.a.a_", "Bearer ", "4111 ", "4111111111111112,",
    "DE00 ", "passport 1", "User:", "User: a\n", "User: a\n" + "\n" * 20, "[10:00] a: ",
    "2027-01-02 10:00:00", "2027-01-02 10:00:00\n\n", "  at a:1", "  at " + "a:1" * 100 + "x\n",
    "\u200b", "\u05d0\u200f", "\u05d0" + "a\u200e" * 19, "\u0645\u200c", "\U0001f468\u200d", "a\u00ad",
    "{}@mail.org ",
]  # fmt: skip

Work = Callable[[], object]
# Given a share of the limit, prepares the work to be measured.
Input = Callable[[float], Work]


class Cost(NamedTuple):
    seconds: float
    peak: int


def text(piece: str, share: float, seed: int = 0) -> str:
    """`piece` over and over, with a random word for each {} in it."""
    chance, size = random.Random(seed), int(MAX_STATEMENT_BYTES * share)
    count = size // len(piece.format("w0000").encode())
    return "".join(piece.format(f"w{chance.randrange(10_000):04}") for _ in range(count))


def on_texts(job: Callable[[str], object], *pieces: str) -> dict[str, Input]:
    def prepare(piece: str, share: float) -> Work:
        return partial(job, text(piece, share))

    return {piece: partial(prepare, piece) for piece in ("The {} is ready. ", *pieces)}


def jobs() -> dict[str, dict[str, Input]]:
    from governance.rules import topics
    from governance.rules.admission import marks_in
    from governance.rules.content import Proposal
    from governance.rules.screening.hidden_comments import comments
    from kbportal.importing.reading import read_upload
    from kbportal.pages.diff import word_diff
    from kbportal.pages.markdown import render
    from retrieval.text.passages import split

    def proposal(statement: str) -> Proposal:
        return Proposal.model_construct(scope="a", statement=statement)

    def screen(statement: str) -> object:
        with suppress(SecretDetected):
            proposal(statement).refuse_secrets()
        return marks_in(proposal(statement))

    def diff(piece: str, share: float) -> Work:
        return partial(word_diff, text(piece, share), text(piece, share, seed=1))

    markdown = ("[", "*a ", "> ", "- a\n", "[a](", "`a``", "|a|b|\n|-|-|\n", "<!--", "\u202e", "[{}]: a\n")
    return {
        "screening": on_texts(screen, *HARD_TO_SCREEN),
        "topics": on_texts(
            lambda statement: topics.touched(proposal(statement), topics.DEFAULT_TOPICS),
            *("passwordx", "agenda ", "é", "-", "a\u0301\u0316", "\u0301\u0316"),
        ),
        "markdown": on_texts(render, *markdown),
        "diff": {
            piece: partial(diff, piece) for piece in ("The {} is ready. ", "{} ", "{}\n", "字{}", "{}, a ")
        },
        "passages": on_texts(partial(split, "A title"), "a", "\n\n", "# {}\n", "> ", "字"),
        "import": on_texts(
            lambda value: list(read_upload("a.md", f"---\ntopics: {value}\n---\nText".encode())),
            "a,",
            "a",
            "http://a,",
        ),
        "comments": on_texts(lambda page: list(comments(page)), "`", "`` a ", "a%% ", "<!-- -->", "~~~\n"),
        "counterparts": {"short sentences": counterparts},
        "batch": {"requests of 2 KB": batch},
    }


def space_with_an_article() -> int:
    from django.core.management import call_command

    from governance.actions import members
    from governance.actions.imports import Importer
    from governance.models import Space
    from governance.queries.callers import caller_named
    from governance.rules.access import OPERATOR
    from governance.rules.fields import Scope
    from kbportal.importing.loading import load
    from kbportal.importing.reading import read_upload
    from retrieval.index import indexing

    call_command("migrate", verbosity=0)
    if not Space.objects.exists():
        members.add_space("a", by=OPERATOR)
        members.grant(members.Member(name="ada", kind="person", space="a", role="admin"), by=OPERATOR)
        importer = Importer(Scope("a"), OPERATOR, caller_named("ada", "import"))
        list(load(read_upload("a.md", b"Refunds take five days."), importer))
        indexing.index_all()
    return Space.objects.get().id


def counterparts(share: float) -> Work:
    from governance.rules.content import Proposal
    from retrieval.search.counterparts import compare

    proposal = Proposal.model_construct(scope="a", statement=text("Refund {} takes five days. ", share))
    return partial(compare, space_with_an_article(), "", proposal)


def batch(share: float) -> Work:
    from governance.queries.callers import caller_named
    from retrieval.resolver import batches

    space_with_an_article()
    bodies = [f"Where is refund {n}?\n\n-- \n{'x' * 1950}" for n in range(int(batches.MAX_REQUESTS * share))]

    def work() -> None:
        given = batches.Batch.parse({"scope": "a", "requests": [{"body": body} for body in bodies]})
        list(batches.answer_waiting(batches.submit(given, by=caller_named("ada", "api")).space_id))

    return work


def cost(work: Work) -> Cost:
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    # In a second run, because tracing slows Python several times over.
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Cost(seconds, peak)


def report(job: str, inputs: dict[str, Input]) -> bool:
    costs = {name: (cost(prepare(0.25)), cost(prepare(1))) for name, prepare in inputs.items()}
    steep = [
        name
        for name, (part, whole) in costs.items()
        if whole.seconds > MAX_GROWTH * max(part.seconds, LEAST_SECONDS)
        or whole.peak > MAX_GROWTH * max(part.peak, LEAST_BYTES)
    ]
    for name in steep or [max(costs, key=lambda name: costs[name][1].seconds)]:
        cells = [f"{each.seconds * 1e3:,.0f} ms, {each.peak / 1e6:.1f} MB" for each in costs[name]]
        print(f"| {job} | `{name!a}` | {' | '.join(cells)} | {'no' if steep else 'yes'} |", flush=True)
    return not steep


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("KB_")]:
            del os.environ[name]
        os.environ.update(KB_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="kbportal.settings")
        django.setup()
        print("| Job | Costliest input | At a quarter | At the limit | In proportion |")
        print("| --- | --- | --- | --- | --- |")
        known = jobs()
        passed = [report(job, known[job]) for job in sys.argv[1:] or known]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
