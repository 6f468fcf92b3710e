"""Which claims hold which words.

Postings stand on shelves, one for each scope and reach, so that the claims a caller may not be served neither
change how rare a word looks nor crowd its postings. A shelf only narrows the search: SQL still checks each hit.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.db.filtering import IndexedFilter
from governance.db.prepared import Prepared, Slots
from governance.db.writing import delete_values, insert_values
from governance.models import Claim, IndexDebt
from governance.queries.filters import MAX_CHARACTERS, in_headline
from retrieval.models import Posting, TermCount
from retrieval.terms import spellings

# Every claim holds this term, so its count is that of the shelf's claims.
ANY = ""
MAX_POSTINGS_READ = 2000
MAX_WORDS_SEARCHED = 8
ADD_TO_COUNT = (
    f"ON CONFLICT (term, shelf) DO UPDATE SET claims = {TermCount._meta.db_table}.claims + excluded.claims"
)


class Entry(NamedTuple):
    claim_id: int
    space_id: int
    shelf: int
    terms: Collection[str]


def _key(*parts: object) -> int:
    """Words are stored as digests, which keeps rows small and leaves no text here to redact."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest(), signed=True)


def shelf(space_id: int, segment: str, reach: int) -> int:
    return _key(space_id, segment, int(reach))


def shelves(space_id: int, segment: str, reaches: Iterable[int]) -> list[int]:
    """Those that a request in this scope looks at."""
    return [shelf(space_id, name, reach) for reach in reaches for name in {"", segment}]


def update(removed: Iterable[Entry], added: Iterable[Entry]) -> None:
    gone, new = _postings(removed), _postings(added)
    columns = ("term", "shelf", "claim_id")
    delete_values(Posting, columns, gone)
    insert_values(Posting, columns, new)
    counts = Counter(posting[:2] for posting in new)
    counts.subtract(posting[:2] for posting in gone)
    insert_values(TermCount, ("term", "shelf", "claims"), [(*k, n) for k, n in counts.items()], ADD_TO_COUNT)
    delete_values(TermCount, ("term", "shelf", "claims"), [(*k, 0) for k, n in counts.items() if n < 0])


def _postings(entries: Iterable[Entry]) -> list[tuple[int, int, int]]:
    return sorted(
        (_key(entry.space_id, term), entry.shelf, entry.claim_id)
        for entry in entries
        for term in {ANY, *entry.terms}
    )


@Prepared
def _counts() -> QuerySet[Any, Any]:
    return TermCount.objects.filter(term__in=Slots("terms"), shelf__in=Slots("shelves")).values_list(
        "term", "claims"
    )


@Prepared
def _holders() -> QuerySet[Any, Any]:
    postings = Posting.objects.filter(term__in=Slots("terms"), shelf__in=Slots("shelves"))
    return postings.values_list("term", "claim_id")[:MAX_POSTINGS_READ]


def frequencies(space_id: int, shelves: Sequence[int], terms: Iterable[str]) -> tuple[Counter[str], int]:
    """How many claims on the shelves hold each term, and how many there are."""
    by_key = {_key(space_id, term): term for term in (ANY, *terms)}
    found: Counter[str] = Counter()
    for key, claims in _counts(terms=by_key, shelves=shelves):
        found[by_key[key]] += claims
    return found, found.pop(ANY, 0)


def holders(space_id: int, shelves: Sequence[int], terms: Iterable[str]) -> dict[int, list[str]]:
    """The claims on the shelves that hold any of the terms, each with those it holds."""
    by_key = {_key(space_id, term): term for term in terms}
    found = defaultdict(list)
    for key, claim_id in _holders(terms=by_key, shelves=shelves):
        found[claim_id].append(by_key[key])
    return found


def holding_every_word(space_id: int, text: str) -> IndexedFilter | None:
    """A filter for people's searches, over claims in any state. It needs neither Chroma nor the model."""
    if not (text := text[:MAX_CHARACTERS].strip()):
        return None
    words = [[_key(space_id, term) for term in either] for either in spellings(text)]
    if not words:
        return IndexedFilter(in_headline(text), Claim.objects.filter(space_id=space_id).values_list("id"))
    counts = TermCount.objects.filter(term__in=[key for keys in words for key in keys])
    sizes, shelves = Counter[int](), set[int]()
    for key, on, claims in counts.values_list("term", "shelf", "claims"):
        sizes[key] += claims
        shelves.add(on)
    rarest = sorted(words, key=lambda keys: sum(sizes[key] for key in keys))[:MAX_WORDS_SEARCHED]
    postings = [Posting.objects.filter(term__in=keys, shelf__in=shelves) for keys in rarest]
    holds_all = Q(*(Exists(each.filter(claim_id=OuterRef("pk"))) for each in postings))
    # Until a claim is indexed, its headline has to do.
    owed = IndexDebt.objects.filter(claim=OuterRef("pk"), needs_vectors=True)
    backlog = IndexDebt.objects.filter(space_id=space_id).values_list("claim_id")
    ids = backlog.union(postings[0].values_list("claim_id"), all=True)
    return IndexedFilter(holds_all | Q(Exists(owed), in_headline(text)), ids)
