"""What a provider of single sign-on says about a person, and the roles that follow from it."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import NamedTuple

from governance.rules.access import ROLES, Role

# Leaves room for a number after it.
MAX_NAME_LENGTH = 56
# How long a lapsed reviewer still counts towards a quorum. A holiday must not let one person approve alone.
IN_QUORUM_FOR = timedelta(days=30)


class Identity(NamedTuple):
    """Only the issuer and the subject say who it is. The name and the address are for a new account."""

    issuer: str
    subject: str
    name: str = ""
    # Blank unless the provider has verified it.
    email: str = ""
    groups: Collection[str] = ()

    @property
    def account_name(self) -> str:
        plain = re.sub(r"[^\w.+-]+", "-", self.name.partition("@")[0]).strip("_.+-")
        return plain[:MAX_NAME_LENGTH] or "person"


class GroupRole(NamedTuple):
    group: str
    # In lower case, as spaces are unique in any.
    space: str
    role: Role


def role_in(space: str, groups: Collection[str], mapping: Iterable[GroupRole]) -> Role | None:
    """The highest that any of the groups gives."""
    given = [entry.role for entry in mapping if entry.space == space.lower() and entry.group in groups]
    return max(given, key=ROLES.index, default=None)


def is_mapped(space: str, mapping: Iterable[GroupRole]) -> bool:
    return any(entry.space == space.lower() for entry in mapping)
