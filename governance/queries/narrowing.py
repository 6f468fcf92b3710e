"""Filters on a list of claims that stay quick whether they match few or many.

Walking a list and testing each claim is quick when many match. When few do, it is quicker to start from the
index that has those few. Neither database's planner can tell which it will be, so a capped read decides.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.models import Actor, Claim, Tag
from governance.queries.prepared import Ids, checked

FEW = 3000
MAX_WORDS = 10
MAX_CHARACTERS = 500


class Narrowing(NamedTuple):
    condition: Q
    # From an index: the id of every claim that meets the condition, and perhaps of others.
    ids: QuerySet[Any, Any]


def narrowed(listed: Q, narrowings: Iterable[Narrowing]) -> Q:
    """`listed` is what an index can walk in the list's order."""
    conditions, sources = Q(), []
    for condition, ids in narrowings:
        conditions &= condition
        sources.append(ids)
    for ids in sources:
        if len(few := [pk for (pk,) in ids[: FEW + 1]]) <= FEW:
            return Q(checked(listed & conditions), id__in=Ids(few))
    return listed & Q(checked(conditions)) if conditions else listed


def indexed(space_id: int, condition: Q) -> Narrowing:
    """For a condition that one of the claims' own indexes serves."""
    return Narrowing(condition, Claim.objects.filter(condition, space_id=space_id).values_list("id"))


def in_segment(scope: str) -> Q:
    return Q(segment=scope.partition("/")[2])


def written_by(name: str) -> Q:
    return Q(author_id=Actor.objects.filter(name=name).values("id")[:1])


def in_headline(text: str) -> Q:
    """Each word is somewhere in it, in any letter case."""
    return Q(
        *(
            Q(headline__icontains=word) if word.isascii() else Q(headline__regex=_in_any_case(word))
            for word in text[:MAX_CHARACTERS].split()[:MAX_WORDS]
        )
    )


def _in_any_case(word: str) -> str:
    """SQLite, and PostgreSQL in some locales, know the case of ASCII letters only."""
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in word)
    return "".join(f"(?:{'|'.join(map(re.escape, forms))})" for forms in cases)


def tagged(space_id: int, kinds: Sequence[str], value: Q) -> Narrowing:
    tags = Tag.objects.filter(value, kind__in=kinds)
    return Narrowing(
        Q(Exists(tags.filter(claim=OuterRef("pk")))), tags.filter(space_id=space_id).values_list("claim_id")
    )


def on_topic(space_id: int, topic: str) -> Narrowing:
    """A topic comes with its children."""
    named = Q(value=topic) | Q(value__startswith=f"{topic}/")
    if connection.vendor == "sqlite":
        # It compares bytes, and "0" follows "/", so this range lets the index find the children.
        named = Q(checked(named), value__gte=topic, value__lt=f"{topic}0")
    return tagged(space_id, [Tag.Kind.TOPIC, Tag.Kind.PROTECTED], named)
