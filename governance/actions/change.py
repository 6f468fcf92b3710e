"""The transaction that every action runs in.

An action changes facts and records what it did. On the way out the claims it touched are settled and its
events are sealed onto the chain, so all of it commits together or not at all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Q
from django.utils import timezone

from governance.actions.derived import resettle, settle
from governance.actions.mail import owe_mail
from governance.db.writing import insert_rows, update_rows, writing
from governance.models import Actor, Claim, Endorsement, Episode, Event, Link, Note
from governance.queries.claims import get_claim
from governance.queries.situations import situation_of
from governance.queries.spaces import Spaces
from governance.rules.access import Caller
from governance.rules.history import SETTING_DATES, Action, endorsements_digest, seal, text_digest
from governance.rules.permissions import Operation


class Change:
    def __init__(self, by: Caller) -> None:
        self.by = by
        self.now = timezone.now()
        self.spaces = Spaces()
        self._claims: dict[int, Claim] = {}
        self._touched: dict[int, Claim] = {}
        self._events: list[Event] = []

    @property
    def actor(self) -> Actor | None:
        return Actor(id=self.by.id, name=self.by.name) if self.by.id else None

    @property
    def named_actor(self) -> Actor:
        """For what only a person or an agent can do."""
        assert self.actor is not None
        return self.actor

    def hold(self, claims: Iterable[Claim]) -> list[Claim]:
        """One object for each claim, however often it is read, so that no step overwrites another's work."""
        return [self._claims.setdefault(claim.id, claim) for claim in claims]

    def claim_for(self, operation: Operation, digest: str) -> Claim:
        """Fetches a claim that the caller may see, and refuses unless it may also do this with it."""
        [claim] = self.hold([get_claim(self.by, digest)])
        situation_of(self.by, claim, self.spaces).require(operation)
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
            dependants = Link.objects.filter(kind=Link.Kind.DEPENDS_ON, target_id__in=premises)
            resettle(Q(id__in=dependants.values("source_id")), self.spaces, self.now)
        self._seal_events()
        self._claims, self._touched, self._events = {}, {}, []

    def _note_outcomes(self) -> None:
        """Each event vouches for how its claim was left, so that a row edited by hand shows."""
        open_ids: defaultdict[int, list[int]] = defaultdict(list)
        # A new claim has no endorsements, so a proposal is spared the query.
        if older := {e.claim.id for e in self._events if e.claim and e.action != Action.PROPOSED}:
            rows = Endorsement.objects.filter(claim_id__in=older, closed_how="")
            for claim_id, pk in rows.values_list("claim_id", "id"):
                open_ids[claim_id].append(pk)
        for event in self._events:
            if claim := event.claim:
                event.data["outcome"] = {
                    **claim.outcome,
                    **(claim.dates if event.action in SETTING_DATES else {}),
                    "open_endorsements": endorsements_digest(open_ids[claim.id]),
                }

    def _seal_events(self) -> None:
        self._note_outcomes()
        for event in self._events:
            space = event.space
            event.number = space.head_number = space.head_number + 1
            event.seal = space.head_seal = seal(space.head_seal, event.record)
            if event.note:
                insert_rows([event.note])
                event.note = event.note  # Takes up the id that the note now has.
        insert_rows(self._events)
        owe_mail(self._events)
        update_rows(list({event.space for event in self._events}), ("head_number", "head_seal"))


@contextmanager
def changing(by: Caller) -> Iterator[Change]:
    with writing():
        change = Change(by)
        yield change
        change.flush()
