"""Takes a source's items through the import action, a batch at a time, and reports on each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from governance.actions.imports import Importer, Result
from governance.errors import OutOfScope, Refusal
from governance.rules.articles import Article
from governance.rules.content import Proposal
from governance.rules.fields import SCOPE, Scope
from kbportal.importing.items import ANY_SPACE, Item, Problem, Row, Skipped
from kbportal.importing.keys import Keys
from kbportal.importing.page_status import restricts
from kbportal.importing.records import not_used

BATCH_ROWS = 500
BATCH_CHARACTERS = 250_000


class Skip(StrEnum):
    SKIPPED = "skipped"
    NO_SOURCE = "no_source"
    # About the import as a whole.
    NOTE = "note"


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
    Skip.NO_SOURCE: "without a source",
    Skip.NOTE: "note",
}


def summary(counts: Counter[Result | Skip]) -> str:
    counted = (result for result in WORDS if counts[result] and result != Skip.NOTE)
    return ", ".join(f"{counts[result]:,} {WORDS[result]}" for result in counted) or "no articles"


def load(
    items: Iterable[Item],
    importer: Importer,
    *,
    sync: bool = False,
    adopt: bool = False,
    is_source_guessed: bool = False,
) -> Iterator[Line]:
    """`items` is gone through twice."""
    keys = Keys(items, importer)
    if is_source_guessed:
        keys.check_is_same_source()
    present = set(keys.by_number.values())
    unpublished: list[Skipped] = []
    is_whole = True
    batch = _Batch(importer)
    for number, item in enumerate(items):
        if isinstance(item, Skipped) and item.keys:
            unpublished.append(item)
        elif isinstance(item, Skipped):
            yield Line(item.place, Skip.SKIPPED, item.why)
        elif isinstance(item, Problem):
            if item.key is None:
                is_whole = False
                # Its file is still there, so a draft of the same name must not take it down.
                present.add(item.place.rpartition(":")[0])
            yield Line(item.place, Result.REFUSED, item.cause)
        elif number in keys.repeats:
            cause = f"Its id, or the title that stands for one, is already used at {keys.repeats[number]}."
            yield Line(item.place, Result.REFUSED, f"{cause} Give each article its own id.")
        else:
            # A table's rows keep their own keys, even if the file was rewritten since it was looked over.
            yield from batch.take(item, keys.by_number.get(number, item.key) if item.other_keys else item.key)
    yield from batch.add()
    retired = importer.retire_unpublished(
        [key for item in unpublished for key in item.keys if key not in present]
    )
    for item in unpublished:
        yield Line(item.place, Skip.SKIPPED if retired.isdisjoint(item.keys) else Result.RETIRED, item.why)
    if sync:
        yield from _synced(present, retired, is_whole, adopt, importer)
    if batch.for_customers:
        yield Line(
            "customers",
            Skip.NOTE,
            f"For customers: {batch.for_customers[True]:,}. Internal: {batch.for_customers[False]:,}.",
        )
    for name, count in batch.other_sources.items():
        advice = "If this is that source under another name, import it again with that name as its source."
        yield Line(
            "source", Skip.NOTE, f"The source “{name}” already has {count:,} of these articles. {advice}"
        )


@dataclass
class _Batch:
    importer: Importer
    rows: list[tuple[Row, Article]] = field(default_factory=list)
    characters: int = 0
    # Over all batches: how many of the articles each other source has.
    other_sources: Counter[str] = field(default_factory=Counter)
    # And how many are for customers, or will be once approved.
    for_customers: Counter[bool] = field(default_factory=Counter)

    def take(self, row: Row, key: str) -> Iterator[Line]:
        try:
            row = _in_scope(row, self.importer.scope)
            self.rows.append((row, _article(row, key, self.importer.scope)))
        except Refusal as refusal:
            yield Line(row.place, Result.REFUSED, refusal.detail)
        self.characters += len(row.text)
        if len(self.rows) >= BATCH_ROWS or self.characters >= BATCH_CHARACTERS:
            yield from self.add()

    def add(self) -> Iterator[Line]:
        rows, self.rows, self.characters = self.rows, [], 0
        outcomes = self.importer.add([article for _, article in rows]) if rows else []
        self.other_sources.update(outcome.other_source for outcome in outcomes if outcome.other_source)
        self.for_customers.update(each.for_customers for each in outcomes if each.for_customers is not None)
        for (row, _), outcome in zip(rows, outcomes, strict=True):
            notes = row.notes if outcome.result in (Result.APPROVED, Result.WAITING) else ()
            yield Line(row.place, outcome.result, " ".join([outcome.remark, *notes]).strip())


def _article(row: Row, key: str, scope: Scope) -> Article:
    fields = dict(row.fields)
    needs_review = bool(fields.pop("needs_review", False))
    for_customers = bool(fields.pop("for_customers", True))
    own = {"scope": str(scope), "key": key, "title": row.title or row.question, "statement": row.text}
    given = Proposal.parse({**fields, **own})
    former = None
    if row.former_text:
        former = Proposal.model_construct(scope=given.scope, key=key, statement=row.former_text)
    elif given.title != row.title:
        former = given.model_copy(update={"title": ""})
    return Article.screened(
        given,
        row.file,
        last_reviewed=row.last_reviewed,
        needs_review=needs_review,
        for_customers=for_customers,
        implied_title=row.implied_title,
        url=row.url,
        modified_at=row.modified_at,
        expires_at=row.expires_at,
        doubts=row.doubts,
        is_foreign=row.is_foreign,
        former=former,
    )


def _in_scope(row: Row, target: Scope) -> Row:
    """A row may go into its own scope or a segment of it. Anywhere else, others would be served it."""
    own = str(row.fields.get("scope", target))
    space, _, segment = own.partition("/")
    if space in (ANY_SPACE, target.space) and segment in ("", target.segment):
        return row
    if row.is_foreign and space not in (ANY_SPACE, target.space):
        return replace(
            row, doubts=row.doubts | {"scope": restricts("scope")}, notes=(*row.notes, not_used("scope"))
        )
    meant = f"{target.space}/{segment}" if space == ANY_SPACE else own
    advice = f"Import it into {meant}" if SCOPE.fullmatch(meant) else "Write it as space or space/segment"
    raise OutOfScope.about("scope", f"Its own scope is not {target}. {advice}, or take its scope out.")


def _synced(
    keys: set[str], retired: set[str], is_whole: bool, adopt: bool, importer: Importer
) -> Iterator[Line]:
    if not is_whole:
        cause = "Nothing missing was retired, because part of the source could not be read."
        yield Line("sync", Result.REFUSED, cause)
    elif not keys and not retired:
        # An export that failed, or a folder that is not mounted, must not empty the scope.
        yield Line("sync", Result.REFUSED, "Nothing was retired, because the source holds no article at all.")
    else:
        for outcome in importer.retire_missing(keys | retired, adopt=adopt):
            yield Line(outcome.key, outcome.result, "It is no longer in the source.")
        if left := [] if adopt else importer.without_source(keys | retired):
            yield from (
                Line(key, Skip.NO_SOURCE, "It was imported before imports had sources.") for key in left
            )
            advice = "If they came from this source, sync again and adopt them (--adopt), which retires them."
            yield Line("source", Skip.NOTE, f"Articles without a source are left as they are. {advice}")
