"""Which claims hold which words, and how many do.

Both are kept by scope, and the counts by reach too, so that the claims a caller may not be served do not change how
rare a word looks. That only narrows the search: SQL still checks each hit.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.db.filtering import IndexedFilter
from governance.db.prepared import Prepared, Slots, checked
from governance.db.writing import delete_values, insert_values
from governance.models import Claim
from governance.queries.filters import MAX_CHARACTERS, in_headline
from retrieval.models import PendingClaim, Posting, TermCount
from retrieval.terms import spellings

# Every claim holds this term, so its count is that of the claims.
ANY = ""
MAX_POSTINGS_READ = 2000
MAX_WORDS_SEARCHED = 8
_COUNT_COLUMNS = ("term", "scope", "reach", "claims")
_ADD_TO_COUNT = (
    "ON CONFLICT (term, scope, reach) DO UPDATE SET claims = retrieval_termcount.claims + excluded.claims"
)


class Entry(NamedTuple):
    claim_id: int
    space_id: int
    segment: str
    reach: int
    terms: Collection[str]


class Among(NamedTuple):
    """The claims that a request in one scope looks at."""

    space_id: int
    segment: str
    reaches: Sequence[int]

    @property
    def values(self) -> dict[str, list[int]]:
        scopes = [_key(self.space_id, name) for name in {"", self.segment}]
        return {"scopes": scopes, "reaches": list(map(int, self.reaches))}


@lru_cache(maxsize=1 << 15)
def _key(space_id: int, text: str) -> int:
    """Words are stored as digests, which keeps rows small and leaves no text here to redact."""
    return int.from_bytes(blake2b(f"{space_id} {text}".encode(), digest_size=8).digest(), signed=True)


def add(entries: Sequence[Entry]) -> None:
    insert_values(Posting, ("term", "scope", "claim_id"), _postings(entries))
    recount([], entries)


def remove(entries: Sequence[Entry]) -> None:
    delete_values(Posting, ("term", "scope", "claim_id"), _postings(entries))
    recount(entries, [])


def recount(removed: Iterable[Entry], added: Iterable[Entry]) -> None:
    """All that a change of reach needs: the postings themselves stay."""
    counts = _counted(added)
    counts.subtract(_counted(removed))
    changes = sorted(counts.items())
    insert_values(TermCount, _COUNT_COLUMNS, [(*key, n) for key, n in changes], _ADD_TO_COUNT)
    delete_values(TermCount, _COUNT_COLUMNS, [(*key, 0) for key, n in changes if n < 0])


def _postings(entries: Iterable[Entry]) -> list[tuple[int, int, int]]:
    return sorted(
        (_key(entry.space_id, term), _key(entry.space_id, entry.segment), entry.claim_id)
        for entry in entries
        for term in entry.terms
    )


def _counted(entries: Iterable[Entry]) -> Counter[tuple[int, int, int]]:
    groups: defaultdict[tuple[int, str, int], Counter[str]] = defaultdict(Counter)
    for entry in entries:
        groups[entry.space_id, entry.segment, entry.reach].update((ANY, *entry.terms))
    return Counter(
        {
            (_key(space_id, term), _key(space_id, segment), reach): n
            for (space_id, segment, reach), counts in groups.items()
            for term, n in counts.items()
        }
    )


@Prepared
def _counts() -> QuerySet[Any, Any]:
    wanted = checked(Q(reach__in=Slots("reaches")))
    counts = TermCount.objects.filter(wanted, term__in=Slots("terms"), scope__in=Slots("scopes"))
    return counts.values_list("term", "claims")


@Prepared
def _holders() -> QuerySet[Any, Any]:
    claim = Claim.objects.filter(checked(Q(reach__in=Slots("reaches"))), id=OuterRef("claim_id"))
    postings = Posting.objects.filter(
        checked(Q(Exists(claim))), term__in=Slots("terms"), scope__in=Slots("scopes")
    )
    return postings.values_list("term", "claim_id")[:MAX_POSTINGS_READ]


def frequencies(among: Among, terms: Iterable[str]) -> tuple[Counter[str], int]:
    """How many of the claims hold each term, and how many there are."""
    by_key = {_key(among.space_id, term): term for term in (ANY, *terms)}
    found: Counter[str] = Counter()
    for key, claims in _counts(terms=by_key, **among.values):
        found[by_key[key]] += claims
    return found, found.pop(ANY, 0)


def holders(among: Among, terms: Iterable[str]) -> dict[int, list[str]]:
    """The claims that hold any of the terms, each with those it holds."""
    by_key = {_key(among.space_id, term): term for term in terms}
    found = defaultdict(list)
    for key, claim_id in _holders(terms=by_key, **among.values):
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
    sizes, scopes = Counter[int](), set[int]()
    for key, scope, claims in counts.values_list("term", "scope", "claims"):
        sizes[key] += claims
        scopes.add(scope)
    rarest = sorted(words, key=lambda keys: sum(sizes[key] for key in keys))[:MAX_WORDS_SEARCHED]
    postings = [Posting.objects.filter(term__in=keys, scope__in=scopes) for keys in rarest]
    holds_all = Q(*(Exists(each.filter(claim_id=OuterRef("pk"))) for each in postings))
    # Until a rebuild reaches a claim, its headline has to do.
    is_pending = Exists(PendingClaim.objects.filter(claim=OuterRef("pk")))
    backlog = PendingClaim.objects.filter(space_id=space_id).values_list("claim_id")
    ids = backlog.union(postings[0].values_list("claim_id"), all=True)
    return IndexedFilter(holds_all | Q(is_pending, in_headline(text)), ids)
