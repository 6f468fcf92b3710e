"""The filters that lists of claims offer."""

import re
from collections.abc import Sequence

from django.db import connection
from django.db.models import BigIntegerField, Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from governance.db.filtering import IndexedFilter
from governance.db.prepared import checked
from governance.models import Actor, Claim, Tag
from governance.rules import letter_pairs

MAX_WORDS = 10
MAX_CHARACTERS = 500


def indexed(space_id: int, condition: Q) -> IndexedFilter:
    """For a condition that one of the claims' own indexes serves."""
    return IndexedFilter(condition, Claim.objects.filter(condition, space_id=space_id).values_list("id"))


def in_segment(scope: str) -> Q:
    return Q(segment=scope.partition("/")[2])


def written_by(name: str) -> Q:
    return Q(author_id=Actor.objects.filter(name=name).values("id")[:1])


def in_headline(text: str) -> Q:
    """Each word is somewhere in it, in any letter case."""
    words = text[:MAX_CHARACTERS].split()[:MAX_WORDS]
    # The column with the most bits to test first, as it rules most headlines out.
    wanted = sorted(letter_pairs.bits_of(" ".join(words)).items(), key=lambda pair: -pair[1].bit_count())
    may_hold = [
        Exact(Coalesce(name, -1, output_field=BigIntegerField()).bitand(bits), bits)
        for name, bits in wanted
        if bits
    ]
    # As one expression, or PostgreSQL would search the text first.
    return Q(checked(Q(*may_hold, *map(_holds, words)))) if words else Q()


def _holds(word: str) -> Q:
    """SQLite, and PostgreSQL in some locales, know the case of ASCII letters only."""
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in word):
        return Q(headline__icontains=word)
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in word)
    return Q(headline__regex="".join(f"(?:{'|'.join(map(re.escape, forms))})" for forms in cases))


def tagged(space_id: int, kinds: Sequence[str], value: Q) -> IndexedFilter:
    tags = Tag.objects.filter(value, kind__in=kinds)
    return IndexedFilter(
        Q(Exists(tags.filter(claim=OuterRef("pk")))), tags.filter(space_id=space_id).values_list("claim_id")
    )


def on_topic(space_id: int, topic: str) -> IndexedFilter:
    """A topic comes with its children."""
    named = Q(value=topic) | Q(value__startswith=f"{topic}/")
    if connection.vendor == "sqlite":
        # It compares bytes, and "0" follows "/", so this range lets the index find the children.
        named = Q(checked(named), value__gte=topic, value__lt=f"{topic}0")
    return tagged(space_id, [Tag.Kind.TOPIC, Tag.Kind.PROTECTED], named)
