"""Looks over a whole source before any of it goes in, to settle which article each item is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from governance.actions.imports import Importer
from governance.errors import Invalid
from governance.queries import imported
from governance.rules.articles import WORDING_DIGITS, provenance_of
from governance.rules.content import fingerprint_of
from kbportal.importing.items import Item, Problem, Row, Skipped


class Entry(NamedTuple):
    """An item that has a key, without its text."""

    number: int
    place: str
    key: str
    other_keys: tuple[str, ...]
    title: str = ""
    wording: str = ""

    @property
    def file(self) -> str:
        return self.place.rpartition(":")[0]

    @property
    def key_in_folder(self) -> str:
        return self.other_keys[0] if self.other_keys and self.key != self.file else self.key


class Keys:
    def __init__(self, items: Iterable[Item], importer: Importer) -> None:
        self._importer, self._space_id = importer, importer.check()
        self._entries: list[Entry] = []
        self._unpublished: set[str] = set()
        # For an item whose key an earlier one has, by number: that one's place.
        self.repeats: dict[int, str] = {}
        first: dict[str, Entry] = {}
        for number, item in enumerate(items):
            if isinstance(item, Skipped):
                self._unpublished.update(item.keys)
            elif entry := self._entry(number, item):
                if (earlier := first.setdefault(entry.key_in_folder, entry)) is entry:
                    self._entries.append(entry)
                else:
                    self.repeats[number] = earlier.place
        self.by_number = self._assigned()

    def check_is_same_source(self) -> None:
        """For a source that is named after its folder or file, as unrelated ones often are alike."""
        rows = imported.held_by(self._space_id, self._importer.scope.segment, self._importer.source)
        held = {row.key: row for row in rows}
        pairs = [
            (entry, held[key]) for entry in self._entries if (key := self.by_number[entry.number]) in held
        ]
        same_text = sum(entry.wording == row.import_digest[:WORDING_DIGITS] != "" for entry, row in pairs)
        taken_down = len(self._unpublished & held.keys())
        if 2 * (len(pairs) + taken_down) > len(self._entries) + taken_down:
            # Two tables that number their rows share keys by chance.
            is_all_retitled = all(entry.title and row.title not in ("", entry.title) for entry, row in pairs)
            is_other = len(pairs) > 1 and is_all_retitled and not same_text
        else:
            # A source that has grown still has most of what it had.
            is_other = bool(self._entries) and 2 * same_text < len(held)
        if is_other:
            raise Invalid(
                f"A source named “{self._importer.source}” already has {len(held):,} in this scope, and these "
                "look like other articles. Give --source: that name if this is the same source, or a new one."
            )

    def _entry(self, number: int, item: Row | Problem) -> Entry | None:
        if isinstance(item, Problem):
            return None if item.key is None else Entry(number, item.place, item.key, item.other_keys)
        title, subject = item.title or item.question, str(item.fields.get("subject", ""))
        wording = fingerprint_of(title, item.text, subject or str(self._importer.scope))
        return Entry(number, item.place, item.key, item.other_keys, title or item.implied_title, wording)

    def _assigned(self) -> dict[int, str]:
        """An article keeps the key that it was imported under, and only then are the rest given theirs."""
        wanted = Counter(entry.key for entry in self._entries)
        assigned = self._kept([entry for entry in self._entries if entry.other_keys], wanted)
        taken = set(assigned.values())
        for entry in (entry for entry in self._entries if entry.number not in assigned):
            key = entry.key_in_folder if wanted[entry.key] > 1 else entry.key
            assigned[entry.number] = key = entry.file if key in taken else key
            taken.add(key)
        return assigned

    def _kept(self, entries: Sequence[Entry], wanted: Counter[str]) -> dict[int, str]:
        def candidates(entry: Entry) -> list[str]:
            others = (*entry.other_keys, *([entry.file] if wanted[entry.key] > 1 else []))
            return [entry.key, *(key for key in others if key not in wanted)]

        importer = self._importer
        signs: defaultdict[str, set[str]] = defaultdict(set)
        keys = list({key for entry in entries for key in candidates(entry)})
        for row in imported.under_keys(self._space_id, importer.scope.segment, importer.source, keys):
            signs[row.key] |= {row.provenance, row.import_digest[:WORDING_DIGITS]}
        matches = sorted(
            (
                provenance_of(entry.file) not in signs[key],
                entry.wording not in signs[key],
                rank,
                entry.number,
                key,
            )
            for entry in entries
            for rank, key in enumerate(candidates(entry))
            if key in signs
        )
        kept: dict[int, str] = {}
        for *_, number, key in matches:
            if number not in kept and key in signs:
                del signs[key]
                kept[number] = key
        return kept
