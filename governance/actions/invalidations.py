"""Reports that a source has changed, and a reviewer's dismissal of them."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from governance.actions import allowance
from governance.actions.change import Change, changing
from governance.actions.clock import after_future_reviews
from governance.actions.derived import resettle
from governance.db.prepared import checked
from governance.errors import Conflict, TooLarge
from governance.models import Actor, ArtifactChange, Claim, Event, ReportedVersion, Tag
from governance.queries.doubts import resting_on
from governance.queries.visibility import readable_in
from governance.rules.access import Caller
from governance.rules.etags import UNSTATED, Seen
from governance.rules.fields import KIB, Scope, not_in_future
from governance.rules.history import Action, text_digest
from governance.rules.states import Status
from governance.rules.submissions import ChangeReport, Reason
from governance.rules.uris import source_of

MAX_URI_KIB = 4
# For each reporter in a space. Beyond these, only the URIs that claims cite are kept.
NEWEST_URIS_KEPT = 10_000


def report_change(report: ChangeReport, *, by: Caller) -> list[str]:
    """Casts doubt on all claims of the space that rest on the artifacts; returns those the caller sees."""
    membership = by.membership(Scope.parse(report.scope).space, "contributor")
    space_id = membership.space_id
    if any(len(uri.encode()) > MAX_URI_KIB * KIB for uri in report.every_uri):
        raise TooLarge.about("uris" if report.uris else "uri", f"A URI may be at most {MAX_URI_KIB} KiB")
    report.refuse_secrets()
    uris = {source_of(uri): uri for uri in reversed(report.every_uri)}
    with changing(by) as change:
        changed_at = not_in_future("changed_at", report.changed_at, change.now)
        changed_at = after_future_reviews(resting_on(space_id, list(uris)), change.now) or changed_at
        first_heard, repeats = _note_version(change, space_id, list(uris), report.version)
        dates = {source: min(changed_at, first_heard.get(source, changed_at)) for source in reversed(uris)}
        if news := {source: date for source, date in dates.items() if source not in repeats}:
            allowance.spend(change, space_id, report)
            _store(change, space_id, uris, news)
            _forget_oldest_uncited(space_id, change.named_actor)
            digests = [text_digest(uris[source]) for source in news]
            change.record(Action.CHANGE_REPORTED, space_id, uris=digests, changed_at=changed_at.isoformat())
            resettle(resting_on(space_id, list(news)), change.spaces, change.now)
        if not membership.weight:
            return []
        if news:
            unreviewed = Q(status=Status.PENDING) | Q(live=True, last_reviewed=None)
            change.move_etags(_in_doubt(space_id, news, Q(), or_else=unreviewed))
        affected = _in_doubt(space_id, dates, readable_in(membership, by) & ~Q(doubted_at=None))
        return [digest for _, digest in sorted(affected.items())]


def _note_version(
    change: Change, space_id: int, sources: list[str], version: str
) -> tuple[dict[str, datetime], set[str]]:
    """When this version of each source was first reported, and which the caller has itself reported before.

    Another's report only dates the caller's, so that nobody can silence a change by reporting it first.
    """
    if not version:
        return {}, set()
    source_by_digest = {text_digest(f"{source} {version}"): source for source in sources}
    weights = change.spaces.roster(space_id).weights
    first_heard, repeats = {}, set()
    for known in ReportedVersion.objects.filter(space_id=space_id, digest__in=source_by_digest).order_by(
        "-at"
    ):
        if weights.get(known.reporter_id):
            first_heard[source_by_digest[known.digest]] = known.at
        if known.reporter_id == change.by.id:
            repeats.add(source_by_digest[known.digest])
    ReportedVersion.objects.bulk_create(
        ReportedVersion(space_id=space_id, reporter=change.named_actor, digest=digest, at=change.now)
        for digest, source in source_by_digest.items()
        if source not in repeats
    )
    return first_heard, repeats


def _store(change: Change, space_id: int, uris: Mapping[str, str], dates: Mapping[str, datetime]) -> None:
    own = ArtifactChange.objects.filter(space_id=space_id, reporter=change.named_actor)
    for date, sources in _by_date(dates).items():
        # A reporter cannot take doubt back by naming an earlier time.
        outdated = own.filter(Q(changed_at__lt=date) | Q(dismissed=True), source__in=sources)
        outdated.update(changed_at=date, dismissed=False)
    ArtifactChange.objects.bulk_create(
        (
            ArtifactChange(
                space_id=space_id,
                reporter=change.named_actor,
                uri=uris[source],
                uri_digest=text_digest(uris[source]),
                source=source,
                changed_at=date,
            )
            for source, date in dates.items()
        ),
        ignore_conflicts=True,
    )


def _forget_oldest_uncited(space_id: int, reporter: Actor) -> None:
    """Refusing a report instead would leave articles quoted whose source has changed."""
    own = ArtifactChange.objects.filter(space_id=space_id, reporter=reporter)
    for newest_to_go in own.order_by("-id").values_list("id", flat=True)[NEWEST_URIS_KEPT:][:1]:
        cited = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.REF, value=OuterRef("source"))
        own.filter(~Exists(cited), id__lte=newest_to_go).delete()


def _in_doubt(
    space_id: int, dates: Mapping[str, datetime], among: Q, or_else: Q | None = None
) -> dict[int, str]:
    """Digests by id, of the live claims that were last looked at before a source of theirs changed."""
    found: dict[int, str] = {}
    for date, sources in _by_date(dates).items():
        older = Q(live=True) & (Q(last_confirmed__lt=date) | Q(last_reviewed__lt=date))
        rows = Claim.objects.filter(
            resting_on(space_id, sources), checked((older | (or_else or Q())) & among)
        )
        found.update(rows.values_list("id", "digest"))
    return found


def _by_date(dates: Mapping[str, datetime]) -> dict[datetime, list[str]]:
    sources = defaultdict(list)
    for source, date in dates.items():
        sources[date].append(source)
    return sources


def dismiss_reports(space: str, name: str, reason: Reason, *, by: Caller, seen: Seen = UNSTATED) -> None:
    """All that one member has reported so far stops casting doubt. What they report later counts again."""
    space_id = by.membership(space, "reviewer").space_id
    reason.refuse_secrets()
    with changing(by) as change:
        reporter = Actor.objects.filter(name=name).first()
        reports = ArtifactChange.objects.filter(space_id=space_id, reporter__name=name)
        if not reporter or not reports.filter(dismissed=False).exists():
            raise Conflict(f"{name} has no change reports that still count.")
        sent = Event.objects.filter(space_id=space_id, actor=reporter, action=Action.CHANGE_REPORTED)
        if seen.as_of is not None and sent.filter(number__gt=seen.as_of).exists():
            raise Conflict(f"Since you saw it, {name} has reported more changes. Look at them again.")
        reports.update(dismissed=True)
        change.record(Action.REPORTS_DISMISSED, space_id, reason.reason, subject=reporter)
        among = resting_on(space_id, reports.values("source"))
        doubted = Claim.objects.filter(among, checked(~Q(doubting_change=None)))
        change.move_etags(doubted.values_list("id", flat=True))
        resettle(among, change.spaces, change.now)
