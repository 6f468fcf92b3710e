"""YAML in which every value stays the text that was typed: `007` is not 7, and `no` is not false."""

from collections.abc import Iterator

import yaml

from kbportal.importing.items import Unreadable

_MAX_DEPTH = 20
_NULLS = {"", "~", "null", "Null", "NULL"}


class Pairs(list[tuple[object, object]]):
    """A mapping as it was written, so that a name given twice can be noticed."""


def read_yaml(source: str) -> object:
    """Text, None, a list or `Pairs`. Built event by event, to stop at once at an alias or a deep nest."""
    try:
        events = yaml.parse(source, Loader=yaml.CBaseLoader)
        documents = [
            _value(next(events), events, 0) for event in events if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unreadable(
            f"is not valid YAML ({error.problem}). Put text with punctuation in quotes.", line
        ) from None
    except yaml.YAMLError:
        raise Unreadable("holds a control character, which YAML does not allow.") from None
    if len(documents) > 1:
        raise Unreadable("holds more than one YAML document.")
    return documents[0] if documents else None


def _value(event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> object:
    line = event.start_mark.line + 1 if event.start_mark else 1
    if isinstance(event, yaml.AliasEvent):
        raise Unreadable("uses a YAML alias (*name). Write the value out, or put it in quotes.", line)
    if str(getattr(event, "tag", "")).startswith("!"):
        raise Unreadable("has a value that starts with “!”, which YAML would drop. Put it in quotes.", line)
    if isinstance(event, yaml.ScalarEvent):
        return None if event.implicit[0] and event.value in _NULLS else event.value
    if depth == _MAX_DEPTH:
        raise Unreadable(f"is nested more than {_MAX_DEPTH} levels deep.", line)
    members = []
    while not isinstance(member := next(events), yaml.CollectionEndEvent):
        members.append(_value(member, events, depth + 1))
    if isinstance(event, yaml.MappingStartEvent):
        return Pairs(zip(members[::2], members[1::2], strict=True))
    return members
