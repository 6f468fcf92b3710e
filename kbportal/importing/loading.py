"""Takes a source's items through the import action, a batch at a time, and reports on each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from governance.actions.imports import Importer, Result
from governance.errors import OutOfScope, Refusal
from governance.rules.articles import Article
from governance.rules.content import Proposal
from governance.rules.fields import SCOPE, Scope
from kbportal.importing.items import ANY_SPACE, Item, Problem, Row, Skipped

BATCH_ROWS = 250
BATCH_CHARACTERS = 2_000_000


class Skip(StrEnum):
    SKIPPED = "skipped"


class Line(NamedTuple):
    """What became of one item. `place` is `file:line`, or the key of an article that left its source."""

    place: str
    result: Result | Skip
    remark: str = ""


WORDS: dict[Result | Skip, str] = {
    Result.APPROVED: "approved",
    Result.WAITING: "waiting for review",
    Result.UNCHANGED: "unchanged",
    Result.RETIRED: "retired",
    Result.RETIREMENT_REQUESTED: "to be retired if a reviewer agrees",
    Skip.SKIPPED: "skipped",
    Result.REFUSED: "refused",
}


def summary(counts: Counter[Result | Skip]) -> str:
    return (
        ", ".join(f"{counts[result]:,} {words}" for result, words in WORDS.items() if counts[result])
        or "no articles"
    )


@dataclass
class _Batch:
    places: list[str] = field(default_factory=list)
    articles: list[Article] = field(default_factory=list)
    characters: int = 0


def load(items: Iterable[Item], importer: Importer, *, sync: bool = False) -> Iterator[Line]:
    importer.check()
    keys: set[str] = set()
    is_whole = True
    batch = _Batch()
    for item in items:
        if isinstance(item, Skipped):
            yield Line(item.place, Skip.SKIPPED, item.why)
            continue
        keys.add(item.key or "")
        if isinstance(item, Problem):
            is_whole = is_whole and item.key is not None
            yield Line(item.place, Result.REFUSED, item.cause)
            continue
        try:
            batch.articles.append(_article(item, importer))
        except Refusal as refusal:
            yield Line(item.place, Result.REFUSED, refusal.detail)
            continue
        batch.places.append(item.place)
        batch.characters += len(item.text)
        if len(batch.places) >= BATCH_ROWS or batch.characters >= BATCH_CHARACTERS:
            yield from _added(batch, importer)
            batch = _Batch()
    yield from _added(batch, importer)
    if sync:
        yield from _synced(keys, is_whole, importer)


def _article(row: Row, importer: Importer) -> Article:
    fields = dict(row.fields)
    needs_review = bool(fields.pop("needs_review", False))
    if "scope" in fields:
        _check_scope(str(fields["scope"]), importer.scope)
    own = {"scope": str(importer.scope), "key": row.key, "title": row.title, "statement": row.text}
    return Article.screened(Proposal.parse({**fields, **own}), row.file, row.last_reviewed, needs_review)


def _check_scope(own: str, target: Scope) -> None:
    """A row may go into its own scope or a segment of it. Anywhere else, others would be served it."""
    space, _, segment = own.partition("/")
    if space in (ANY_SPACE, target.space) and segment in ("", target.segment):
        return
    meant = f"{target.space}/{segment}" if space == ANY_SPACE else own
    advice = f"Import it into {meant}" if SCOPE.fullmatch(meant) else "Write it as space or space/segment"
    raise OutOfScope.about("scope", f"Its own scope is not {target}. {advice}, or take its scope out.")


def _added(batch: _Batch, importer: Importer) -> Iterator[Line]:
    if batch.articles:
        outcomes = importer.add(batch.articles)
        for place, outcome in zip(batch.places, outcomes, strict=True):
            yield Line(place, outcome.result, outcome.remark)


def _synced(keys: set[str], is_whole: bool, importer: Importer) -> Iterator[Line]:
    if not is_whole:
        yield Line(
            "sync", Result.REFUSED, "Nothing was retired, because part of the source could not be read."
        )
    elif not keys:
        # An export that failed, or a folder that is not mounted, must not empty the scope.
        yield Line("sync", Result.REFUSED, "Nothing was retired, because the source holds no article at all.")
    else:
        for outcome in importer.retire_missing(keys):
            yield Line(outcome.key, outcome.result, "It is no longer in the source.")
