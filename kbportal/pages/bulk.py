"""One verdict on many claims, and an account of those that were refused."""

from operator import attrgetter
from typing import NamedTuple

from governance.actions.reviews import review_many
from governance.errors import Invalid
from governance.models import Claim
from governance.models.claims import LONG_TEXT
from governance.queries.claims import with_digests
from kbportal.pages import operations
from kbportal.pages.context import PageContext
from kbportal.pages.vocabulary import plainly
from kbportal.templatetags.words import counted

MAX_EXPLAINED = 200


class Outcome(NamedTuple):
    summary: str
    # By the claim's digest.
    reasons: dict[str, str]
    refused: list[Claim]


def decide(ctx: PageContext, digests: list[str]) -> Outcome:
    if not digests:
        raise Invalid("Tick at least one claim first.")
    verdict = operations.verdict_in(ctx.request.POST)
    result = review_many(digests, verdict, by=ctx.caller, seen=operations.seen_in(ctx.request.POST))
    reached_quorum = {"approve": attrgetter("approved"), "publish": attrgetter("for_customers")}
    is_done = reached_quorum.get(verdict.verdict, bool)
    short = sum(not is_done(claim) for claim in result.done)
    finished = len(result.done) - short
    summary = (
        f"{operations.VERDICTS[verdict.verdict]} {counted(finished, 'claim')}."
        if finished or not short
        else ""
    )
    if short:
        summary = (
            f"{summary} Your approval is recorded on {counted(short, 'claim')}; another is needed.".strip()
        )
    if result.refused:
        summary += f" {len(result.refused):,} could not be; each says why."
    reasons = {d: plainly(refusal.detail) for d, refusal in list(result.refused.items())[:MAX_EXPLAINED]}
    refused = with_digests(ctx.caller, reasons).defer(*LONG_TEXT).order_by("id")
    return Outcome(summary, reasons, list(refused))
