"""What actions tell the search index, which `settings.SEARCH_INDEX` names because it is in the layer above.

It is written in the action's own transaction, so a claim is findable from the moment that it is live.
"""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings

from governance.models import Claim
from governance.rules.content import Proposal


class SearchIndex(Protocol):
    def prepare(self, space_id: int, proposals: Iterable[Proposal]) -> None:
        """Before the transaction: does the slow part of `add`, so that other writers need not wait for it."""

    def add(self, claims: Sequence[Claim]) -> None: ...

    def replace(self, claims: Sequence[Claim]) -> None:
        """Their titles or keys have changed."""

    def move(self, claims: Sequence[Claim]) -> None:
        """Their reach has changed."""

    def hand_over(self, old: Claim, new: Claim) -> None:
        """What the resolver was taught of one article now holds for another, which has replaced it."""

    def remove(self, claim: Claim) -> None:
        """It is redacted. Follow it with an erasure."""

    def erase(self) -> None:
        """After the transaction: deletes the files that still hold what was removed."""


def search_index() -> SearchIndex:
    return cast(SearchIndex, import_module(settings.SEARCH_INDEX))
