"""The values that have our own names, read into the types of a proposal."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from governance.errors import Invalid, Refusal
from governance.rules.content import Proposal
from kbportal.importing import values
from kbportal.importing.items import Unreadable
from kbportal.importing.values import is_blank, plain_name

T = TypeVar("T")

_LESSON_PARTS = "source_context evidence fitness_environment removed_details overfit_risk intended_scope"
_OBJECTS = {"freshness": values.freshness_pairs, "lesson": values.as_pairs}

# A dotted name is a part of an object. A table can give it a column of its own, such as "Freshness days".
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(["id", "title", "scope", "session", "reviewer"], values.as_trimmed),
    **dict.fromkeys(["text", "subject", "future_use", "provenance", "limitations"], values.as_text),
    **dict.fromkeys(
        ["kind", "epistemic_status", "sensitivity", "audience", "freshness.mode"], values.as_choice
    ),
    **dict.fromkeys(["topics", "refs", "episodes", "shared_with"], values.as_list),
    **dict.fromkeys(["related", "conflicts_with", "depends_on"], values.as_list),
    **dict.fromkeys(["last_reviewed", "observed_at"], values.as_date),
    **{f"lesson.{part}": values.as_text for part in _LESSON_PARTS.split()},
    "freshness.rationale": values.as_text,
    "freshness.days": values.as_days,
    **dict.fromkeys(["needs_review", "for_customers"], values.as_yes_or_no),
}
_FIELDS = {plain_name(field): field for field in [*_READERS, *_OBJECTS, "draft"]}

# Everyday words, which other tools and teams use in senses of their own.
_EVERYDAY = {
    *("title", "kind", "topics", "subject", "refs", "episodes", "provenance", "limitations", "lesson"),
    *("related", "conflicts_with", "depends_on", "reviewer", "freshness"),
    *("scope", "audience", "sensitivity", "shared_with", "session"),
}


def field_named(name: object) -> str | None:
    return _FIELDS.get(plain_name(name))


def known_values(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    """The values that are not blank, by field."""
    found: dict[str, object] = {}
    for name, value in pairs:
        field = field_named(name)
        if field is None or is_blank(value):
            continue
        if found.setdefault(field, value) is not value and found[field] != value:
            raise Unreadable(f"“{field}” is given twice. Keep one.")
    return found


def read_fields(given: dict[str, object]) -> dict[str, object]:
    """`given` comes from `known_values`."""
    given = dict(given)
    for name, pairs_of in _OBJECTS.items():
        if name in given:
            pairs = read_value(name, pairs_of, given.pop(name))
            parts = [(f"{name}.{part}", value) for part, value in pairs]
            if any(field_named(part) is None for part, _ in parts):
                allowed = ", ".join(field.partition(".")[2] for field in _READERS if field.startswith(name))
                raise Unreadable(f"“{name}” can hold only these: {allowed}.")
            given = known_values([*given.items(), *parts])
    fields: dict[str, object] = {}
    objects: dict[str, dict[str, object]] = {}
    for field, value in given.items():
        name, _, part = field.partition(".")
        holder = objects.setdefault(name, {}) if part else fields
        holder[part or name] = read_value(field, _READERS[field], value)
    if "days" in objects.get("freshness", ()):
        objects["freshness"].setdefault("mode", "time")
    fields.update(objects)
    return fields


def read_foreign_fields(given: dict[str, object]) -> tuple[dict[str, object], list[str]]:
    """The fields, and the names of those left unused because their values make no sense as ours."""
    doubtful = [name for name in given if name in _EVERYDAY and not _is_a_lifetime(name, given[name])]
    unused = [name for name in doubtful if not _is_readable(name, given[name])]
    fields = read_fields({name: value for name, value in given.items() if name not in unused})
    while refused := [name for name in _refused(fields) if name in doubtful]:
        unused += refused
        fields = {name: value for name, value in fields.items() if name not in refused}
    return fields, unused


def read_value(field: str, reader: Callable[[object], T], value: object) -> T:
    try:
        return reader(value)
    except Unreadable as error:
        raise Unreadable(f"“{field}” {error.cause}") from None


def _is_a_lifetime(name: str, value: object) -> bool:
    """`freshness: 3 months` is meant as ours. Left unused, it would let the article be quoted for ever."""
    return name == "freshness" and (values.word(value)[:1].isdigit() or "days" in values.named(value))


def _is_readable(name: str, value: object) -> bool:
    if isinstance(value, str):
        # Damaged characters are a fault of the file, not another sense of the name.
        read_value(name, values.as_text, value)
    try:
        read_fields({name: value})
    except Unreadable:
        return False
    return True


def _refused(fields: dict[str, object]) -> list[str]:
    claimed = {name: fields[name] for name in fields.keys() & _EVERYDAY - {"title", "scope"}}
    try:
        if claimed:
            Proposal.parse({**claimed, "scope": "any", "statement": "Any"})
    except Invalid as refusal:
        names = (path.partition(".")[0] for path in refusal.errors)
        # A field is missing only because the audience calls for it.
        return list(dict.fromkeys(name if name in fields else "audience" for name in names))
    except Refusal:
        pass  # A credential or too long a text refuses the whole article later.
    return []
