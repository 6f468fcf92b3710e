from django.db.models import Exists, OuterRef, Q

from governance.actions import allowance
from governance.actions.change import changing
from governance.actions.derived import resettle
from governance.db.prepared import checked
from governance.errors import TooLarge
from governance.models import Actor, ArtifactChange, Claim, Tag
from governance.queries.visibility import readable_in
from governance.rules.access import Caller
from governance.rules.fields import KIB, Scope, not_in_future
from governance.rules.history import Action, text_digest
from governance.rules.states import Status
from governance.rules.submissions import ChangeReport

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
    uris = {text_digest(uri): uri for uri in report.every_uri}
    with changing(by) as change:
        changed_at = not_in_future("changed_at", report.changed_at, change.now)
        allowance.spend(change, space_id, report)
        # A reporter cannot take doubt back by naming an earlier time.
        own = ArtifactChange.objects.filter(
            space_id=space_id, reporter=change.named_actor, uri_digest__in=uris
        )
        own.filter(changed_at__lt=changed_at).update(changed_at=changed_at)
        ArtifactChange.objects.bulk_create(
            (
                ArtifactChange(
                    space_id=space_id,
                    reporter=change.named_actor,
                    uri=uri,
                    uri_digest=digest,
                    changed_at=changed_at,
                )
                for digest, uri in uris.items()
            ),
            ignore_conflicts=True,
        )
        _forget_oldest_uncited(space_id, change.named_actor)
        change.record(Action.CHANGE_REPORTED, space_id, uris=list(uris), changed_at=changed_at.isoformat())
        referring = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.REF, value__in=uris)
        among = Q(id__in=referring.values("claim_id"))
        resettle(among, change.spaces, change.now)
        if not membership.weight:
            return []
        in_doubt = Q(live=True) & (Q(last_confirmed__lt=changed_at) | Q(last_reviewed__lt=changed_at))
        unreviewed = Q(status=Status.PENDING) | Q(live=True, last_reviewed=None)
        change.move_etags(
            Claim.objects.filter(among, checked(in_doubt | unreviewed)).values_list("id", flat=True)
        )
        affected = Claim.objects.filter(among, checked(in_doubt & readable_in(membership, by)))
        return list(affected.order_by("id").values_list("digest", flat=True))


def _forget_oldest_uncited(space_id: int, reporter: Actor) -> None:
    """Refusing a report instead would leave articles quoted whose source has changed."""
    own = ArtifactChange.objects.filter(space_id=space_id, reporter=reporter)
    for newest_to_go in own.order_by("-id").values_list("id", flat=True)[NEWEST_URIS_KEPT:][:1]:
        cited = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.REF, value=OuterRef("uri_digest"))
        own.filter(~Exists(cited), id__lte=newest_to_go).delete()
