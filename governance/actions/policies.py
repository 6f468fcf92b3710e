from collections.abc import Sequence

from django.db.models import Q

from governance.actions import transitions
from governance.actions.change import Change, changing
from governance.actions.derived import resettle_now_or_later
from governance.actions.drafts import open_segment, review_tags
from governance.models import Claim, PolicyVersion, Tag
from governance.models.spaces import new_stamp
from governance.queries.claims import OPEN
from governance.queries.policy_effects import Effect, effect_on, effects
from governance.queries.spaces import space_id_for
from governance.rules.access import Caller
from governance.rules.admission import protection_reasons
from governance.rules.content import digest_of
from governance.rules.fields import Scope
from governance.rules.history import Action
from governance.rules.policy import PolicyBook, PolicyPatch
from governance.rules.states import Status


def set_policy(scope: Scope, patch: PolicyPatch, *, by: Caller) -> PolicyBook:
    """Saves a new version and applies it to the claims already there, in one transaction."""
    space_id = space_id_for(by, scope.space, "admin")
    patch.refuse_secrets()
    with changing(by) as change:
        old = change.spaces.book(space_id)
        new = old.patched(scope.segment, patch)
        values = new.values[scope.segment]
        PolicyVersion.objects.create(
            space_id=space_id,
            segment=scope.segment,
            number=new.version,
            values=values,
            author_id=by.id,
            at=change.now,
        )
        space = change.spaces.get(space_id)
        space.policy_stamp = new_stamp()
        space.save(update_fields=["policy_stamp"])
        open_segment(space_id, scope.segment)
        digest = digest_of([scope.segment, values])
        change.record(
            Action.POLICY_CHANGED, space_id, version=new.version, segment=scope.segment, digest=digest
        )
        change.flush()

        for chunk in effects(space_id, old, new, scope.segment, OPEN):
            _apply(change, chunk, new.version)
            change.flush()
        if old.of(scope.segment).staleness_days != new.of(scope.segment).staleness_days:
            here = Q(segment=scope.segment) if scope.segment else Q()
            resettle_now_or_later(space_id, here & OPEN, change.spaces, change.now)
    return new


def check_topics(change: Change, claims: Sequence[Claim]) -> None:
    """For open claims of one space that may touch a protected topic which they were not found to before."""
    if claims:
        book = change.spaces.book(claims[0].space_id)
        found = [effect_on(claim, book) for claim in claims]
        _apply(change, [effect for effect in found if effect.protected], book.version)


def _apply(change: Change, chunk: list[Effect], version: int) -> None:
    tags = Tag.objects.filter(claim_id__in=[effect.claim.id for effect in chunk], kind=Tag.Kind.PROTECTED)
    known = set(tags.values_list("claim_id", "value"))
    affected = {
        claim_id for claim_id, _ in known ^ {(e.claim.id, name) for e in chunk for name in e.protected}
    }
    changed = [effect for effect in chunk if effect.held_because or effect.claim.id in affected]
    for claim, protected, held_because in changed:
        claim.protected = bool(protected)
        change.touch(claim)
        if held_because:
            claim.status, claim.queued_because = Status.PENDING, [list(reason) for reason in held_because]
            change.record(Action.REQUEUED, claim, subject=claim.author, recalls=True, policy_version=version)
            transitions.end(change, [claim], ruling=None)
        elif claim.pending:
            newly = {name: how for name, how in protected.items() if (claim.id, name) not in known}
            claim.queued_because += [list(reason) for reason in protection_reasons(newly)]
    stale_tags = Tag.objects.filter(claim_id__in=[effect.claim.id for effect in changed])
    stale_tags.filter(kind__in=[Tag.Kind.PROTECTED, Tag.Kind.CAUSE]).delete()
    Tag.objects.bulk_create(tag for e in changed for tag in review_tags(e.claim, list(e.protected)))
