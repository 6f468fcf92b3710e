"""What earlier imports left in a scope, and what people have done with it since."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from governance.db.prepared import checked
from governance.models import Actor, Claim
from governance.queries.claims import whole_claims
from governance.queries.policy_effects import OPEN
from governance.rules.articles import WORDING_DIGITS, Article
from governance.rules.states import Status

ID_LENGTH = 64


@dataclass
class Succession:
    """The claims that have held one key, oldest first."""

    claims: list[Claim] = field(default_factory=list)

    @property
    def live(self) -> Claim | None:
        return next((claim for claim in self.claims if claim.live), None)

    @property
    def holder(self) -> Claim | None:
        return self.live or (self.claims[-1] if self.claims else None)

    @property
    def pending_imports(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.pending and claim.import_digest]

    @property
    def holds_others_work(self) -> bool:
        """A correction still counts once it is retired, or deleting and restoring a file would undo it."""
        accepted = [claim for claim in self.claims if claim.status == Status.ACCEPTED]
        was_corrected = bool(accepted and accepted[-1].editor_id)
        return was_corrected or any((c.live or c.pending) and not c.import_digest for c in self.claims)

    def claim_for(self, article: Article) -> Claim | None:
        """The claim that is this very article, whatever people decided on it, unless it left and is back."""
        live = self.live
        if live and live.import_digest == article.digest:
            return live
        if live and article.is_export_of(live.content, was_imported=bool(live.import_digest)):
            return live
        last = next((claim for claim in reversed(self.claims) if claim.import_digest), None)
        if not last or last.import_digest != article.digest:
            return None
        return None if any(claim.left_source for claim in self.claims[self.claims.index(last) :]) else last


def keys_by_line(space_id: int, segment: str, keys: Sequence[str]) -> dict[str, str]:
    """An export gives a claim that has no key the id of its line, so such a key finds that line."""
    here = Q(space_id=space_id, segment=segment)
    found = {}
    if lines := [key for key in keys if len(key) == ID_LENGTH]:
        found = dict(
            Claim.objects.filter(checked(here & Q(key="")), line__in=lines).values_list("line", "line")
        )
    keyed = dict(Claim.objects.filter(here, key__in=keys).values_list("line", "key"))
    return found | keyed


def claims_of(lines: Collection[str]) -> QuerySet[Claim]:
    return whole_claims().filter(line__in=lines).order_by("id")


def redacted_among(space_id: int, articles: Sequence[Article]) -> set[str]:
    """The keys of those whose wording was redacted here, under whatever key."""
    # Only a redacted claim has no fingerprint, and that column has an index.
    redacted = Claim.objects.filter(checked(Q(space_id=space_id)), fingerprint="")
    wordings = {digest[:WORDING_DIGITS] for digest in redacted.values_list("import_digest", flat=True)}
    return {article.key for article in articles if article.digest[:WORDING_DIGITS] in wordings}


def lines_missing_from(keys: Collection[str], space_id: int, segment: str) -> list[str]:
    """Goes by where a line was imported to, as a reviewer's correction may have moved it since."""
    imported = Claim.objects.filter(space_id=space_id, segment=segment).exclude(import_digest="")
    rows = imported.exclude(key="").values_list("line", "key").iterator()
    return list(dict.fromkeys(line for line, key in rows if key not in keys))


def open_imports(lines: Collection[str]) -> QuerySet[Claim]:
    return claims_of(lines).filter(checked(OPEN & Q(author__kind=Actor.Kind.IMPORTER)))
