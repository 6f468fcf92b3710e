"""One verdict on many claims, and an account of those that were refused."""

from typing import NamedTuple

from governance.actions.reviews import review_many
from governance.errors import Invalid
from governance.models import Claim
from governance.models.claims import LONG_TEXT
from governance.queries.claims import with_digests
from kbportal.pages import acts
from kbportal.pages.visits import Visit
from kbportal.pages.vocabulary import plainly
from kbportal.templatetags.words import counted
from retrieval.indexing import catch_up

MAX_EXPLAINED = 200


class Outcome(NamedTuple):
    summary: str
    # By the claim's digest.
    reasons: dict[str, str]
    refused: list[Claim]


def decide(visit: Visit, digests: list[str]) -> Outcome:
    if not digests:
        raise Invalid("Tick at least one claim first.")
    verdict = acts.verdict_in(visit.request.POST)
    result = review_many(digests, verdict, by=visit.caller)
    catch_up(result.done)
    summary = f"{acts.VERDICTS[verdict.verdict]} {counted(len(result.done), 'claim')}."
    if verdict.verdict == "approve" and (short := sum(not claim.approved for claim in result.done)):
        summary += f" Another approval is needed for {short:,}."
    if result.refused:
        summary += f" {len(result.refused):,} could not be; each says why."
    reasons = {d: plainly(refusal.detail) for d, refusal in list(result.refused.items())[:MAX_EXPLAINED]}
    refused = with_digests(visit.caller, reasons).defer(*LONG_TEXT).order_by("id")
    return Outcome(summary, reasons, list(refused))
