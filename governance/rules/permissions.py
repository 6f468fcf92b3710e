"""The one list of what an actor may do with a claim. It draws the buttons and guards the actions."""

from dataclasses import dataclass
from enum import StrEnum

from governance.errors import Conflict, Forbidden, Refusal
from governance.rules.access import ROLES, Role
from governance.rules.content import NOT_PUBLISHABLE
from governance.rules.quorum import Quorum


class Operation(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    DEFER = "defer"
    REPLACE = "replace"
    SAME_AS = "same_as"
    CONFLICTS = "conflicts"
    CORRECT = "correct"
    RECONFIRM = "reconfirm"
    UPHOLD = "uphold"
    REVOKE = "revoke"
    PUBLISH = "publish"
    UNPUBLISH = "unpublish"
    ASK = "ask"
    ANSWER = "answer"
    ENDORSE = "endorse"
    REVISE = "revise"
    RETIRE = "retire"
    REDACT = "redact"


# Every other operation needs a reviewer.
ROLES_NEEDED: dict[Operation, Role] = {
    **dict.fromkeys((Operation.ANSWER, Operation.ENDORSE, Operation.REVISE, Operation.RETIRE), "contributor"),
    Operation.REDACT: "admin",
}
# How a refusal words those whose names are no verb for what is done to the claim.
VERBS = {Operation.REPLACE: "approve", Operation.SAME_AS: "close", Operation.CONFLICTS: "close"}
VOUCHING = (
    Operation.APPROVE,
    Operation.REPLACE,
    Operation.CORRECT,
    Operation.RECONFIRM,
    Operation.UPHOLD,
    Operation.PUBLISH,
)


@dataclass(frozen=True)
class Situation:
    """One actor facing one claim. `role` is None outside the claim's space."""

    actor: int
    role: Role | None
    is_author: bool
    was_asked: bool
    quorum: Quorum
    pending: bool
    live: bool
    approved: bool
    contested: bool
    has_successor: bool
    redacted: bool
    # Its approvals so far name a live claim for it to replace.
    is_replacing: bool
    publishable: bool
    for_customers: bool
    publication_requested: bool
    # Of those who have agreed to publish it.
    publishers: Quorum
    # Where the claim stands and who put it there, for an actor who came too late.
    summary: str

    @property
    def allowed(self) -> frozenset[Operation]:
        return frozenset(operation for operation in Operation if not self.refusal(operation))

    def require(self, operation: Operation) -> None:
        if refusal := self.refusal(operation):
            raise refusal

    def refusal(self, operation: Operation) -> Refusal | None:
        if why := self._wrong_actor(operation):
            return Forbidden(why)
        possible, condition = self._timing(operation)
        if not possible:
            return Conflict(f"{self.summary} {condition}")
        if (
            operation == Operation.PUBLISH
            and self.actor in self.publishers.approvers
            and not self.publishers.met
        ):
            return Conflict(
                "You have agreed to publish this claim already; it is waiting for another reviewer."
            )
        if operation != Operation.APPROVE:
            return None
        if self.is_replacing and self.quorum.approvers != {self.actor}:
            return Conflict(
                "It was approved in place of another claim, so every approver must choose replace."
            )
        return self.repeated_approval()

    def repeated_approval(self) -> Refusal | None:
        # Once the quorum has shrunk to the approvals already given, any of their givers may finish.
        if self.actor in self.quorum.approvers and not self.quorum.met:
            return Conflict("You have approved this claim already; it is waiting for another reviewer.")
        return None

    def _wrong_actor(self, operation: Operation) -> str | None:
        needed = ROLES_NEEDED.get(operation, "reviewer")
        verb = VERBS.get(operation, operation)
        if self.role is None:
            return "Outside its own space a claim is read-only."
        if ROLES.index(self.role) < ROLES.index(needed):
            return f"To {verb} a claim you need the role {needed}, and yours is {self.role}."
        if operation in VOUCHING and self.actor not in self.quorum.eligible:
            if self.quorum.eligible:
                return f"Nobody may {verb} their own claim. Another reviewer has to."
            return f"Nobody may {verb} their own claim. Invite a reviewer, or turn on self_approval."
        undecided_or_live = self.pending or self.live
        if not self.is_author and (
            operation == Operation.RETIRE or (operation == Operation.REVISE and undecided_or_live)
        ):
            return f"Only its author may {operation} a claim. If it is wrong, contradict it."
        if operation == Operation.ANSWER and not (self.is_author or self.was_asked):
            return "Only its author, or someone a reviewer asked, may comment on a claim."
        return None

    def _timing(self, operation: Operation) -> tuple[bool, str]:
        verb = VERBS.get(operation, operation)
        match operation:
            case Operation.APPROVE | Operation.REPLACE | Operation.REJECT:
                undecided = self.pending or (self.live and not self.approved)
                return undecided, f"You can {verb} only a claim that is waiting or provisional."
            case Operation.DEFER | Operation.SAME_AS | Operation.CONFLICTS:
                return self.pending, f"You can {verb} only a claim that is waiting."
            case Operation.CORRECT | Operation.RETIRE:
                return self.pending or self.live, f"You can {operation} only a claim that is waiting or live."
            case Operation.RECONFIRM:
                return self.live and self.approved, "You can reconfirm only a live, approved claim."
            case Operation.PUBLISH if not self.publishable:
                return False, f"{NOT_PUBLISHABLE}."
            case Operation.PUBLISH:
                is_internal = self.live and self.approved and not self.for_customers
                return is_internal, "You can publish only a live, approved claim that is internal."
            case Operation.UNPUBLISH:
                is_asked = self.for_customers or self.publication_requested
                return self.live and is_asked, "It is not quoted to customers, and nobody has asked for that."
            case Operation.UPHOLD:
                return self.live and self.contested, "It has no objection or retirement request to rule on."
            case Operation.REVOKE | Operation.ENDORSE:
                return self.live, f"You can {operation} only a live claim."
            case Operation.REVISE:
                return not self.has_successor, "It has a successor; revise that one."
            case Operation.ASK | Operation.ANSWER | Operation.REDACT:
                return not self.redacted, "Its text has been redacted."
