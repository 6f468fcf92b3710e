from governance.actions import allowance
from governance.actions.change import changing
from governance.actions.drafts import open_segment
from governance.models import Episode
from governance.rules.access import Caller
from governance.rules.fields import Scope
from governance.rules.history import Action
from governance.rules.submissions import Observation


def observe(observation: Observation, *, by: Caller) -> Episode:
    scope = Scope.parse(observation.scope)
    space_id = by.membership(scope.space, "contributor").space_id
    observation.refuse_secrets()
    with changing(by) as change:
        allowance.spend(change, space_id, observation, scope.segment)
        episode = Episode.objects.create(
            space=change.spaces.get(space_id),
            segment=scope.segment,
            observer=change.named_actor,
            at=change.now,
            **observation.model_dump(exclude={"scope"}),
        )
        open_segment(space_id, scope.segment)
        change.record(Action.OBSERVED, episode, digest=episode.digest)
    return episode
