"""What earlier imports left in a scope, and what people have done with it since."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.db.prepared import checked
from governance.models import Actor, Claim
from governance.queries.claims import CHUNK_SIZE, OPEN, whole_claims
from governance.rules.articles import WORDING_DIGITS, Article
from governance.rules.content import fingerprint
from governance.rules.fields import Scope
from governance.rules.states import Status

ID_LENGTH = 64
BY_AN_IMPORT = Q(author__kind=Actor.Kind.IMPORTER)
MAX_SOURCES_LISTED = 100


@dataclass
class Succession:
    """The claims that have held one key, oldest first, as one source sees them."""

    source: str | None
    claims: list[Claim] = field(default_factory=list)

    @property
    def live(self) -> Claim | None:
        return next((claim for claim in self.claims if claim.live), None)

    @property
    def holder(self) -> Claim | None:
        return self.live or (self.claims[-1] if self.claims else None)

    @property
    def pending_imports(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.pending and claim.import_digest and self.owns(claim)]

    @property
    def other_source(self) -> str | None:
        """The source that holds the key, if it is not this one."""
        holder = self.live or next((claim for claim in self.claims if claim.pending), None)
        return None if not holder or self.owns(holder) else holder.import_source

    @property
    def holds_others_work(self) -> bool:
        """A correction still counts once it is retired, or deleting and restoring a file would undo it."""
        accepted = [claim for claim in self.claims if claim.status == Status.ACCEPTED]
        # A ruling that replaced it is a correction too, whether or not the replacement joined this line.
        was_corrected = any(
            last.editor_id or last.superseded_by_id or (last.replaces_id and not last.import_digest)
            for last in accepted[-1:]
        )
        return was_corrected or any((c.live or c.pending) and not c.import_digest for c in self.claims)

    @property
    def kept_internal(self) -> bool:
        return any(claim.kept_internal for claim in self.claims) and not (
            self.live and self.live.for_customers
        )

    def owns(self, claim: Claim) -> bool:
        return claim.import_source == self.source

    def claim_for(self, article: Article) -> Claim | None:
        """The claim that is this very article, whatever people decided on it, unless it left and is back."""
        live = self.live
        if live and live.import_digest == article.digest:
            return live
        if live and article.is_export_of(live.content, was_imported=bool(live.import_digest)):
            return live
        # Each source's latest: a ruling on a text holds whichever source brings that text.
        latest = {claim.import_source: claim for claim in self.claims if claim.import_digest}.values()
        current = sorted((c for c in latest if not self._has_left(c)), key=lambda c: not self.owns(c))
        same = [claim for claim in current if claim.import_digest == article.digest]
        same += [claim for claim in (live, *current) if claim and _is_as_read_formerly(claim, article)]
        return same[0] if same else None

    def _has_left(self, claim: Claim) -> bool:
        since = self.claims[self.claims.index(claim) :]
        return any(c.left_source and (c.import_source == claim.import_source or c.approved) for c in since)


def _is_as_read_formerly(claim: Claim, article: Article) -> bool:
    """A file that is now read better is revised, unless that would undo a ruling or close an objection."""
    if claim.import_digest != article.former_digest:
        return False
    is_retitled = claim.title not in ("", article.proposal.title)
    differs = article.doubts or is_retitled or claim.statement != article.given.statement
    return not (differs and (claim.live or claim.pending) and not claim.contradictions)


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
    return {article.key for article in articles if not wordings.isdisjoint(article.wordings)}


def copies_among(
    space_id: int, scope: Scope, source: str | None, articles: Sequence[Article]
) -> dict[str, str]:
    """For each whose wording another source has live in the scope, by key: that source."""
    wordings = {article.key: fingerprint(article.proposal) for article in articles}
    others = Q(space_id=space_id, segment=scope.segment, live=True, import_source__isnull=False)
    rows = Claim.objects.filter(checked(others), fingerprint__in=set(wordings.values()))
    holders = {
        wording: name for wording, name in rows.values_list("fingerprint", "import_source") if name != source
    }
    return {key: name for key, wording in wordings.items() if (name := holders.get(wording))}


def under_keys(space_id: int, segment: str, source: str | None, keys: Sequence[str]) -> Iterator[Any]:
    """The imports under these keys that are this source's, or no source's yet."""
    ours = (Q(import_source=source) | Q(import_source=None)) & ~Q(import_digest="")
    for start in range(0, len(keys), CHUNK_SIZE):
        rows = Claim.objects.filter(
            checked(ours), space_id=space_id, segment=segment, key__in=keys[start : start + CHUNK_SIZE]
        )
        yield from rows.values_list("key", "line", "title", "provenance", "import_digest", named=True)


def held_by(space_id: int, segment: str, source: str | None) -> Iterator[Any]:
    """The source's live and waiting articles."""
    rows = Claim.objects.filter(checked(OPEN), space_id=space_id, segment=segment, import_source=source)
    return rows.values_list("key", "title", "import_digest", named=True).iterator()


def lines_missing_from(keys: Collection[str], space_id: int, segment: str, source: str | None) -> list[str]:
    """Goes by where a line was imported to, as a reviewer's correction may have moved it since."""
    imported = Claim.objects.filter(space_id=space_id, segment=segment, import_source=source)
    rows = imported.exclude(import_digest="").exclude(key="").values_list("line", "key").iterator()
    return list(dict.fromkeys(line for line, key in rows if key not in keys))


def open_imports(lines: Collection[str], source: str | None) -> QuerySet[Claim]:
    """With what a ruling has put in the place of one, and its later versions."""
    own, line = BY_AN_IMPORT & Q(import_source=source), OuterRef("line")
    replacements = Claim.objects.filter(
        line=line,
        replaces__line=line,
        replaces__author__kind=Actor.Kind.IMPORTER,
        replaces__import_source=source,
    )
    return claims_of(lines).filter(checked(OPEN & (own | (~BY_AN_IMPORT & Q(Exists(replacements))))))


def source_names(space_id: int) -> list[str]:
    """One step in an index for each. DISTINCT would read an entry for every article."""
    sources = Claim.objects.filter(space_id=space_id).order_by("import_source").values_list("import_source")
    names = [""]
    while len(names) <= MAX_SOURCES_LISTED and (row := sources.filter(import_source__gt=names[-1]).first()):
        names.append(str(row[0]))
    return names[1:]
