"""Who is calling, and with which role where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from governance.errors import Forbidden, NotFound

Role = Literal["reader", "contributor", "reviewer", "admin"]
Via = Literal["api", "mcp", "web", "command", "import", "worker", "sso"]
# Every call of the API and every MCP tool is in exactly one group, and a token can be limited to some.
Group = Literal[
    "resolve", "brief", "read", "contribute", "feedback", "report", "import", "review", "events", "admin"
]

GROUPS: dict[Group, str] = {
    "resolve": "answer tickets, singly or in batches",
    "brief": "get briefings",
    "read": "read claims, episodes, the inbox and the policy",
    "contribute": "observe, propose, endorse, comment and retire",
    "feedback": "say how an answer went",
    "report": "report changes to sources",
    "import": "import articles",
    "review": "review and correct",
    "events": "read the history",
    "admin": "change the policy, and redact",
}
ROLES: tuple[Role, ...] = get_args(Role)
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


class Bearer(NamedTuple):
    """The token that a caller came with."""

    id: int
    last_used_at: datetime | None
    # Empty for all groups.
    only: list[str]
    # For a token that is limited to one space: its holder without that limit.
    holder: "Caller | None"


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
    token: Bearer | None = None
    # Read with the rest, which spares most briefings a query.
    has_recalls: bool = False

    def may_call(self, group: Group | None) -> bool:
        return not self.token or not self.token.only or group in self.token.only

    def check_group(self, group: Group | None) -> None:
        if self.token and not self.may_call(group):
            raise Forbidden(
                f"This token is only for {', '.join(self.token.only)}, and this call is for {group}."
            )

    @property
    def without_space_limit(self) -> "Caller | None":
        """None unless its token is limited to one space."""
        return self.token.holder if self.token else None

    def holders_space_ids(self, role: Role = "reader") -> list[int]:
        """Also those that its token leaves out, so follow a lookup in them with `membership`, which says so."""
        return (self.without_space_limit or self).space_ids(role)

    def outside_its_space(self) -> Forbidden:
        return Forbidden(f"This token works only in the space {', '.join(self.memberships)}.")

    def membership(self, space: str, role: Role = "reader") -> Membership:
        found = self.memberships.get(space)
        if not found and self.without_space_limit:
            raise self.outside_its_space()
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
