"""What a form on a claim asks for. Every screen that shows a claim's actions posts them here."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from django.http import QueryDict

from governance.actions import erasures
from governance.actions.comments import comment
from governance.actions.corrections import correct
from governance.actions.endorsements import endorse
from governance.actions.narrowing import narrow
from governance.actions.redactions import Redaction, redact_claim, redact_episode
from governance.actions.retirements import retire
from governance.actions.reviews import review
from governance.errors import Invalid, Refusal
from governance.models import Claim
from governance.queries.claims import get_claim
from governance.rules.etags import Seen
from governance.rules.fields import Scope
from governance.rules.submissions import Comment, Correction, Reason, Review, Stance
from kbportal.pages import editing
from kbportal.pages.context import PageContext, number
from kbportal.templatetags.words import counted
from retrieval import proposing

VERDICTS = {
    "approve": "Approved",
    "reject": "Rejected",
    "defer": "Deferred",
    "reconfirm": "Reconfirmed",
    "uphold": "Upheld",
    "revoke": "Revoked",
    "publish": "Published",
    "unpublish": "Unpublished",
    "same_as": "Closed as a duplicate",
    "conflicts": "Closed, and a dispute opened",
}
# Approving closes a row's other wordings by itself, and deferring hides them.
FOR_THE_WHOLE_ROW = ("reject", "same_as", "conflicts")


class Done(NamedTuple):
    message: str
    claim: Claim
    # It may have left the list that it was in.
    decided: bool = True


def perform(ctx: PageContext) -> Done:
    sent, by = ctx.request.POST, ctx.caller
    operation, digest = sent.get("do", ""), sent.get("claim", "")
    seen = seen_in(sent)
    match operation:
        case "correct":
            changes = editing.changes(get_claim(by, digest), sent)
            stated = {"reason": written(sent, "reason"), "merges": sent.get("merges")}
            correction = Correction.parse({**stated, "changes": changes})
            return _vouched("Corrected", correct(digest, correction, by=by, seen=seen))
        case "revise":
            revision = proposing.propose(editing.revision(get_claim(by, digest), sent), by=by).claim
            return Done("Revised." if revision.live else "Your revision is waiting for review.", revision)
        case "narrow":
            *_, last = narrow(_scopes(ctx), written(sent, "basis"), by=by, seen=seen)
            return _vouched("Kept in a narrower scope", last)
        case "ask" | "answer":
            comment(digest, Comment.parse({"text": written(sent, "text"), "to": sent.get("to")}), by=by)
            return Done(
                "Question sent." if operation == "ask" else "Answer sent.", get_claim(by, digest), False
            )
        case "endorse":
            return Done("Your position is recorded.", endorse(digest, _stance(sent), by=by), False)
        case "retire":
            claim = retire(digest, _reason(sent), by=by)
            return Done("Retired." if claim.retired else "Reviewers have been asked to retire it.", claim)
        case "redact":
            claim, also, _ = redact_claim(digest, _redaction(sent), by=by)
            others = f", with {counted(len(also), 'other version')}" if also else ""
            return Done(_erased(f"Redacted{others}."), claim)
        case "redact_episode":
            claim = get_claim(by, digest)
            redact_episode(sent.get("episode", ""), _reason(sent), by=by)
            return Done(_erased("The episode is redacted."), claim, False)
        case _:
            claim = review(digest, verdict_in(sent), by=by, seen=seen)
            if operation in FOR_THE_WHOLE_ROW:
                _review_duplicates(ctx)
            return _reviewed(operation, claim)


def _reviewed(verdict: str, claim: Claim) -> Done:
    match verdict:
        case "approve":
            return _vouched("Approved", claim)
        case "replace":
            return _vouched("Approved as a replacement", claim)
        case "publish" if not claim.for_customers:
            return Done("Your agreement is recorded. Another is needed.", claim)
        case "uphold" if claim.needs_reconfirming:
            return Done("Upheld. It is also stale, so it is not quoted until it is reconfirmed.", claim)
    return Done(f"{VERDICTS[verdict]}.", claim)


def _review_duplicates(ctx: PageContext) -> None:
    """One that a colleague has dealt with meanwhile stays as they left it."""
    sent = ctx.request.POST
    for digest, _, etag in (value.partition(":") for value in sent.getlist("duplicate")):
        with suppress(Refusal):
            review(digest, verdict_in(sent), by=ctx.caller, seen=Seen({digest: etag}))


def verdict_in(sent: QueryDict) -> Review:
    verdict = sent.get("do")
    # A bulk form has a box for each of its verdicts.
    basis = written(sent, "basis") or written(sent, f"basis-{verdict}")
    return Review.parse(
        {
            "verdict": verdict,
            "basis": basis,
            "until": _midnight(sent.get("until", "")),
            "other": sent.get("other"),
            "for_customers": editing.for_customers(sent),
        }
    )


def seen_in(sent: QueryDict) -> Seen:
    """Each value is a claim's "id:etag", or for a list the number of the last event before it was drawn."""
    values = [value.rpartition(":") for value in sent.getlist("seen")]
    numbers = [number(value) or 0 for digest, _, value in values if not digest]
    return Seen({digest: etag for digest, _, etag in values if digest}, min(numbers, default=None))


def written(sent: QueryDict, name: str) -> str:
    return sent.get(name, "").replace("\r\n", "\n").strip()


def _vouched(word: str, claim: Claim) -> Done:
    return Done(
        f"{word}."
        if claim.approved
        else f"Your approval is recorded. It needs another before it counts as {word.lower()}.",
        claim,
    )


def _erased(message: str) -> str:
    return (
        f"{message} Copies in the server's files are still being cleared." if erasures.pending() else message
    )


def _reason(sent: QueryDict) -> Reason:
    return Reason.parse({"reason": written(sent, "basis")})


def _redaction(sent: QueryDict) -> Redaction:
    ticked = sent.getlist("version")
    unticked = [digest for digest in sent.getlist("listed") if digest not in ticked]
    for name in sent:
        if name.startswith("live:"):
            (ticked if sent[name] == "also" else unticked).append(name.removeprefix("live:"))
    return Redaction.parse({"reason": written(sent, "basis"), "keep": unticked, "also": ticked})


def _stance(sent: QueryDict) -> Stance:
    texts = {name: written(sent, name) for name in ("verdict", "basis", "method")}
    rival = editing.claim_id_in(written(sent, "rival")) or None
    return Stance.parse({**texts, "refs": editing.lines(written(sent, "refs")), "rival": rival})


def _scopes(ctx: PageContext) -> dict[str, str]:
    sent = ctx.request.POST
    sides = zip(sent.getlist("side"), sent.getlist("segment"), strict=False)
    return {digest: str(Scope(ctx.space.space, segment.strip())) for digest, segment in sides}


def _midnight(day: str) -> datetime | None:
    try:
        return datetime.combine(date.fromisoformat(day), time(), UTC) if day else None
    except ValueError:
        raise Invalid.about("until", "Write the date as year-month-day") from None
