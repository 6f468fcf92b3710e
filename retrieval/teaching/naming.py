"""How callers name articles: by key or by id."""

from collections.abc import Iterable

import regex
from django.db.models import Q

from governance.db.prepared import checked
from governance.models import Claim
from governance.queries.visibility import readable_in
from governance.rules.access import Caller
from governance.rules.fields import SHORT_ID_LENGTH, Scope

UNKNOWN = "No article in this scope has this key or id"
_ID = regex.compile(rf"[0-9a-f]{{{SHORT_ID_LENGTH},64}}")


def claims_named(caller: Caller, scope: Scope, names: Iterable[str]) -> dict[str, int]:
    """The ids of those that the caller may read. A key means its live claim, and a segment's before its space's."""
    readable = readable_in(caller.membership(scope.space), caller) & Q(segment__in=["", scope.segment])
    found: dict[str, int] = {}
    for name in filter(None, set(names)):
        keyed = Claim.objects.filter(readable, key=name).order_by("-live", "-segment", "-id")
        ids = list(keyed.values_list("id", flat=True)[:1])
        if not ids and _ID.fullmatch(name):
            # A range, which the index serves on every database.
            starting = Q(digest__range=(name.ljust(64, "0"), name.ljust(64, "f")))
            ids = list(Claim.objects.filter(checked(readable), starting).values_list("id", flat=True)[:2])
        if len(ids) == 1:
            found[name] = ids[0]
    return found


def current(claim_ids: Iterable[int | None]) -> dict[int, Claim]:
    """For each of these claims, the live revision of its article, or else itself."""
    listed = Claim.objects.only("digest", "key", "line", "headline", "live", "reach")
    named = list(listed.filter(id__in={pk for pk in claim_ids if pk}))
    live = {claim.line: claim for claim in listed.filter(live=True, line__in={claim.line for claim in named})}
    return {claim.id: live.get(claim.line, claim) for claim in named}
