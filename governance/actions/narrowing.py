"""Settling a dispute by keeping both sides, each in the scope where it is true."""

from collections.abc import Mapping

from governance.actions.corrections import correct
from governance.actions.reviews import review
from governance.db.writing import writing
from governance.errors import Invalid
from governance.models import Claim
from governance.queries.claims import get_claim
from governance.rules.access import Caller
from governance.rules.etags import UNSTATED, Seen
from governance.rules.fields import Scope
from governance.rules.submissions import Correction, Review


def narrow(scopes: Mapping[str, str], reason: str, *, by: Caller, seen: Seen = UNSTATED) -> list[Claim]:
    """Moves each claim to its scope, all or none. One that stays where it is is upheld there."""
    with writing():
        claims = [get_claim(by, digest) for digest in scopes]
        moving = [claim for claim in claims if claim.scope != scopes[claim.digest]]
        # A space-wide claim is served in every segment, so it would still meet its rival.
        segments = {Scope.parse(scope).segment for scope in scopes.values()} - {""}
        if not moving or len(segments) < len(scopes):
            raise Invalid("Give each side a segment of its own, so that they no longer meet.")
        successors: list[Claim] = []
        for claim in moving:
            conflicts = [digest for digest in claim.conflicts_with if digest not in scopes]
            changes = {"scope": scopes[claim.digest], "conflicts_with": [] if claim.live else conflicts}
            correction = Correction.parse({"reason": reason, "changes": changes})
            # The first move checks every side, and then changes the etags of the rest.
            successors.append(correct(claim.digest, correction, by=by, seen=UNSTATED if successors else seen))
        # A move that still needs a second approval settles nothing yet.
        if all(successor.live for successor in successors):
            for claim in (get_claim(by, claim.digest) for claim in claims if claim not in moving):
                if claim.live and claim.contradictions:
                    review(claim.digest, Review.parse({"verdict": "uphold", "basis": reason}), by=by)
    return [*claims, *successors]
