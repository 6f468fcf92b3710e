"""The transaction that every action runs in.

An action changes facts and records what it did. On the way out the claims it touched are settled and its
events are sealed onto the chain, so all of it commits together or not at all.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Q
from django.utils import timezone

from governance.actions import etags
from governance.actions.clock import after_future_reviews
from governance.actions.deliveries import queue_deliveries
from governance.actions.derived import resettle, settle
from governance.actions.mail import queue_mail
from governance.actions.outcomes import note_outcomes
from governance.actions.servings import add_recalls
from governance.db.writing import insert_rows, update_rows, writing
from governance.errors import Forbidden, Refusal
from governance.models import Actor, Claim, Episode, Event, Link, Note
from governance.queries.claims import get_claim, with_digests
from governance.queries.etags import out_of_date
from governance.queries.situations import situation_of
from governance.queries.spaces import Spaces
from governance.rules.access import Caller
from governance.rules.etags import CHANGES, UNSTATED, Seen
from governance.rules.history import Action, seal, text_digest
from governance.rules.permissions import Operation, Situation


class Change:
    def __init__(self, by: Caller) -> None:
        self.by = by
        self.now = timezone.now()
        self.spaces = Spaces()
        self._actors: dict[int, Actor] = {}
        self._claims: dict[int, Claim] = {}
        self._touched: dict[int, Claim] = {}
        self._events: list[Event] = []
        self._etags_to_move: dict[int, Event] = {}
        # By the latest flush.
        self.moved: list[etags.Moved] = []

    @property
    def actor(self) -> Actor | None:
        if self.by.id and self.by.id not in self._actors:
            self._actors[self.by.id] = Actor(id=self.by.id, name=self.by.name)
        return self._actors.get(self.by.id or 0)

    @property
    def named_actor(self) -> Actor:
        """For what only a person or an agent can do."""
        assert self.actor is not None
        return self.actor

    def hold(self, claims: Iterable[Claim]) -> list[Claim]:
        """One object for each claim, however often it is read, so that no step overwrites another's work."""
        return [self._claims.setdefault(claim.id, claim) for claim in claims]

    def claim_for(self, operation: Operation, digest: str, seen: Seen = UNSTATED) -> Claim:
        """Fetches a claim that the caller may see, and refuses unless it may also do this with it.

        It also refuses if that claim, or any other that `seen` names, has changed since it was seen.
        """
        [claim] = self.hold([get_claim(self.by, digest)])
        if refusal := refusal_of(claim, situation_of(self.by, claim, self.spaces), operation, seen):
            raise refusal
        others = seen.etags.keys() - {digest}
        for other in with_digests(self.by, others).filter(space_id=claim.space_id) if others else ():
            if conflict := out_of_date(other, seen, f"“{other.headline}”"):
                raise conflict
        return claim

    def touch(self, claim: Claim) -> None:
        """Its facts or its evidence changed."""
        self._touched[claim.id] = claim

    def record(
        self,
        action: Action,
        about: Claim | Episode | int,
        basis: str = "",
        *,
        subject: Actor | None = None,
        recalls: bool = False,
        **data: Any,
    ) -> None:
        """Records an event about a claim, an episode or a space."""
        self._events.append(
            Event(
                space=self.spaces.get(about if isinstance(about, int) else about.space_id),
                action=action,
                actor=self.actor,
                via=self.by.via,
                at=self.now,
                claim=about if isinstance(about, Claim) else None,
                episode=about if isinstance(about, Episode) else None,
                subject=subject,
                note=Note(text=basis) if basis else None,
                note_digest=text_digest(basis),
                recalls=recalls,
                data={name: value for name, value in data.items() if value not in (None, [], "")},
            )
        )

    def move_etags(self, claim_ids: Iterable[int]) -> None:
        """The event just recorded bears on these claims, although `CHANGES` would not say so."""
        self._etags_to_move |= dict.fromkeys(claim_ids, self._events[-1])

    @contextmanager
    def acting_as(self, other: Caller) -> Iterator[None]:
        """For a change made by two hands, such as an import and the admin who approves it."""
        usual, self.by = self.by, other
        try:
            yield
        finally:
            self.by = usual

    def flush(self) -> None:
        """Writes out what has been done so far. A long action calls it as it goes, to bound its memory."""
        # Those that fell go first: a line has room for one live claim, and dependants read when they fell.
        fallen = [claim for claim in self._touched.values() if not claim.facts.live]
        settle(fallen, self.spaces, self.now)
        settle([claim for claim in self._touched.values() if claim.facts.live], self.spaces, self.now)
        if premises := [claim.id for claim in fallen if claim.fell_at == self.now]:
            links = Link.objects.filter(kind=Link.Kind.DEPENDS_ON, target_id__in=premises)
            dependants = Q(id__in=links.values("source_id"))
            if later := after_future_reviews(dependants, self.now):
                Claim.objects.filter(id__in=premises).update(fell_at=later)
            resettle(dependants, self.spaces, self.now)
        self._seal_events()
        self._move_etags()
        self._claims, self._touched, self._events, self._etags_to_move = {}, {}, [], {}

    def _move_etags(self) -> None:
        changed = {e.claim: e.number for e in self._events if e.claim and e.action in CHANGES}
        numbers = {pk: event.number for pk, event in self._etags_to_move.items()}
        numbers |= etags.with_those_affected(changed, self.now)
        self.moved = etags.move(numbers)
        for claim in (*changed, *self._claims.values(), *self._touched.values()):
            claim.last_change = numbers.get(claim.id, claim.last_change)

    def _seal_events(self) -> None:
        note_outcomes(self._events, self.now)
        for event in self._events:
            space = event.space
            event.number = space.head_number = space.head_number + 1
            event.seal = space.head_seal = seal(space.head_seal, event.record)
            if event.note:
                insert_rows([event.note])
                event.note = event.note  # Takes up the id that the note now has.
        insert_rows(self._events)
        add_recalls([event for event in self._events if event.recalls])
        queue_mail(self._events)
        changed = list({event.space for event in self._events})
        queue_deliveries(changed)
        update_rows(changed, ("head_number", "head_seal"))


def refusal_of(claim: Claim, situation: Situation, operation: Operation, seen: Seen) -> Refusal | None:
    """What has changed says more than that the claim is now in the wrong state, so it comes first."""
    refusal = situation.refusal(operation)
    return refusal if isinstance(refusal, Forbidden) else out_of_date(claim, seen) or refusal


@contextmanager
def changing(by: Caller) -> Iterator[Change]:
    with writing():
        change = Change(by)
        yield change
        change.flush()
