"""Who may vouch for a claim, and when enough of them have."""

from collections.abc import Set
from dataclasses import dataclass

from governance.rules.policy import Policy


@dataclass(frozen=True)
class Quorum:
    eligible: frozenset[int]
    approvers: frozenset[int]
    required: int

    @classmethod
    def of(cls, policy: Policy, reviewers: Set[int], author: int, approvers: Set[int]) -> "Quorum":
        others = frozenset(reviewers) - {author}
        eligible = others or frozenset(reviewers if policy.self_approval else ())
        return cls(eligible, frozenset(approvers), policy.required_approvals)

    @property
    def needed(self) -> int:
        """The policy's number, or everyone there is if they are fewer, and never none."""
        return max(1, min(self.required, len(self.eligible | self.approvers)))

    @property
    def met(self) -> bool:
        return len(self.approvers) >= self.needed

    def with_approval_of(self, person: int) -> "Quorum":
        return Quorum(self.eligible, self.approvers | {person}, self.required)
