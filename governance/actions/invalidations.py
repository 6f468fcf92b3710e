from django.db.models import Q

from governance.actions.change import changing
from governance.actions.derived import resettle
from governance.db.prepared import checked
from governance.models import ArtifactChange, Claim, Tag
from governance.queries.visibility import readable_in
from governance.rules.access import Caller
from governance.rules.fields import Scope, not_in_future
from governance.rules.history import Action, text_digest
from governance.rules.states import Status
from governance.rules.submissions import ChangeReport


def report_change(report: ChangeReport, *, by: Caller) -> list[str]:
    """Casts doubt on all claims of the space that rest on the artifacts; returns those the caller sees."""
    membership = by.membership(Scope.parse(report.scope).space, "contributor")
    space_id = membership.space_id
    report.refuse_secrets()
    uris = {text_digest(uri): uri for uri in report.every_uri}
    with changing(by) as change:
        changed_at = not_in_future("changed_at", report.changed_at, change.now)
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
