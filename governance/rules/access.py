"""Who is calling, and with which role where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from governance.errors import Forbidden, NotFound

Role = Literal["reader", "contributor", "reviewer", "admin"]
Via = Literal["api", "mcp", "web", "command", "import", "worker"]

ROLES: tuple[Role, ...] = ("reader", "contributor", "reviewer", "admin")
DECIDING_ROLES = ("reviewer", "admin")


@dataclass(frozen=True)
class Membership:
    space_id: int
    space: str
    role: Role
    weight: float
    reads_episodes: bool
    policy_stamp: str

    def at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(frozen=True)
class Caller:
    """An actor and its grants, read afresh for each request.

    With no `id` it is the installation itself: a worker, or whoever runs a command on the server.
    """

    id: int | None
    name: str
    via: Via
    is_person: bool = False
    memberships: Mapping[str, Membership] = field(default_factory=dict)

    def membership(self, space: str, role: Role = "reader") -> Membership:
        found = self.memberships.get(space)
        if not found:
            raise NotFound(f"There is no space {space} among yours ({', '.join(self.memberships) or 'none'})")
        if not found.at_least(role):
            raise Forbidden(f"This needs the role {role} in {space}, and yours is {found.role}")
        return found

    def membership_in(self, space_id: int) -> Membership | None:
        return next((found for found in self.memberships.values() if found.space_id == space_id), None)

    def space_ids(self, role: Role = "reader") -> list[int]:
        return [found.space_id for found in self.memberships.values() if found.at_least(role)]

    def holds(self, role: Role, space_id: int) -> bool:
        found = self.membership_in(space_id)
        return found is not None and found.at_least(role)


def token_reaches(token_id: int, limited_to: int | None, space_id: int, tokens_after: int) -> bool:
    """Whether a token opens a space where its holder has a grant, given that grant's `tokens_after`."""
    return token_id > tokens_after and limited_to in (None, space_id)


OPERATOR = Caller(None, "the operator", "command")
WORKER = Caller(None, "a worker", "worker")
