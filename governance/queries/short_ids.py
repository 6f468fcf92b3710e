"""Short ids in what a caller sends, expanded so that it is hashed and stored as if they had been whole."""

from typing import Any, TypeVar

from governance.db.prefixes import full_id
from governance.queries.claims import full_claim_id
from governance.queries.episodes import readable_episodes
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.submissions import Review, Stance

CLAIM_ID_FIELDS = ("supersedes", "rival", "other", "related", "conflicts_with", "depends_on")
Sent = TypeVar("Sent", Proposal, Review, Stance)


def with_full_ids(caller: Caller, sent: Sent) -> Sent:
    """An id that matches nothing stays short, and is then refused as any unknown id is."""
    whole: dict[str, Any] = {}
    for field in CLAIM_ID_FIELDS:
        match getattr(sent, field, None):
            case str(given):
                whole[field] = full_claim_id(caller, given)
            case [*several] if several:
                whole[field] = list(dict.fromkeys(full_claim_id(caller, given) for given in several))
    if not isinstance(sent, Review) and sent.episodes:
        episodes = readable_episodes(caller)
        whole["episodes"] = list(dict.fromkeys(full_id(episodes, "uid", given) for given in sent.episodes))
    return sent.model_copy(update=whole) if whole else sent
