"""Turns records into replies, leaving out whatever their reader may not know of."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, cast

from django.conf import settings
from django.utils import timezone

from governance.actions.proposals import Proposed
from governance.models import Claim, Episode, Event, Link
from governance.queries import linked
from governance.queries.counterparts import Counterpart, counterparts_of
from governance.queries.episodes import readable_among
from governance.queries.history import Notice, is_insider
from governance.queries.recalls import Recalled, described
from governance.queries.spaces import policy_book, segments_known_to
from governance.queries.visibility import readable_by_digest
from governance.rules.access import Caller
from governance.rules.admission import Cause
from governance.rules.counterparts import Match
from governance.rules.fields import Scope
from governance.rules.freshness import Clock
from governance.rules.history import Action
from governance.rules.policy import SETTINGS, PolicyBook
from governance.rules.states import VERIFY_FIRST, Reach, State, current_state
from kbportal.api import replies
from retrieval.briefing.briefing import Briefing

EVENT_DETAILS = (
    "policy_version",
    "approvals",
    "needed",
    "required",
    "self_approved",
    "overruled",
    "for_customers",
    "until",
)
# The claims that an event may name, and what a reply calls each.
NAMED_CLAIMS = {"other": "other", "replaces": "other", "merges": "proposal", "proposal": "proposal"}
TEXTS = ("title", "statement", "subject", "topics", "future_use", "refs", "provenance", "limitations")


def _in_brief(
    row: Any, space: str, author: str, texts: Mapping[str, Any], links: Mapping[str, list[str]], now: datetime
) -> replies.ClaimInBrief:
    """`row` is a claim, or a briefing's row with the same columns."""
    scope = str(Scope(space, row.segment))
    state = current_state(row.settled_state, row.next_state_at, row.next_state, now)
    freshness: replies.FreshnessReply = {"mode": row.freshness_mode}
    if row.freshness_days:
        freshness["days"] = row.freshness_days
    return {
        "id": row.digest,
        "url": f"{settings.BASE_URL}/claims/{row.digest}",
        "scope": scope,
        "author": author,
        "kind": row.kind,
        "key": row.key or None,
        "title": texts.get("title") or None,
        "statement": texts["statement"],
        "subject": texts.get("subject") or scope,
        "topics": texts.get("topics", []),
        "future_use": texts.get("future_use") or None,
        "refs": texts.get("refs", []),
        "provenance": texts.get("provenance") or None,
        "epistemic_status": row.epistemic_status or None,
        "limitations": texts.get("limitations") or None,
        "sensitivity": row.sensitivity,
        "audience": row.audience,
        "freshness": freshness,
        "state": state,
        "approved": row.approved,
        "self_approved": row.self_approved,
        "confidence": row.confidence,
        "corroborations": row.corroborations,
        "contradictions": row.contradictions,
        "rivals": links[linked.RIVAL],
        "related": list(dict.fromkeys(links[Link.Kind.RELATED] + links[Link.Kind.LOOKALIKE])),
        "staleness_seconds": max(0, int((now - row.last_confirmed).total_seconds())),
        "suspect": Clock(row.last_confirmed, row.horizon_days, row.doubted_at).suspect,
        "verify_first": state in VERIFY_FIRST,
        "last_reviewed": row.last_reviewed,
        "last_confirmed": row.last_confirmed,
    }


def briefing(caller: Caller, found: Briefing) -> replies.BriefingReply:
    links = linked.linked_claims(caller, [item.row for item in found.items], live_only=True)
    now = timezone.now()
    items: list[replies.BriefingItem] = []
    for item in found.items:
        row, texts = item.row, {**item.side, "statement": item.statement}
        brief = _in_brief(row, row.space_name, row.author_name, texts, links[row.id], now)
        items.append(
            {
                **brief,
                "score": item.score,
                "relevance": item.relevance,
                "excerpt": item.excerpt,
                "for_customers": row.reach == Reach.CUSTOMERS,
            }
        )
    reply: replies.BriefingReply = {"items": items, "conflicts": found.conflicts}
    if found.recalls:
        reply["recalls"] = list(map(_recall, found.recalls))
    return reply


def _recall(recall: Recalled) -> replies.NoticeReply:
    known = {"title": recall.title, "reason": recall.reason, "superseded_by": recall.superseded_by}
    common = {"kind": "recall", "claim_id": recall.digest, "action": recall.action, "at": recall.at}
    return cast(replies.NoticeReply, common | {name: text for name, text in known.items() if text})


def claims(
    caller: Caller, rows: Sequence[Claim], afresh: Mapping[int, Sequence[Match]] | None = None
) -> list[replies.ClaimReply]:
    links = linked.linked_claims(caller, rows)
    episodes = readable_among(caller, (uid for row in rows for uid in row.episodes))
    met = counterparts_of(caller, [row for row in rows if is_insider(caller, row)], afresh)
    return [_claim(row, is_insider(caller, row), links[row.id], episodes, met[row.id]) for row in rows]


def claim(caller: Caller, row: Claim, matches: Sequence[Match] | None = None) -> replies.ClaimReply:
    return claims(caller, [row], None if matches is None else {row.id: matches})[0]


def _claim(
    row: Claim, insider: bool, links: Mapping[str, list[str]], episodes: set[str], met: list[Counterpart]
) -> replies.ClaimReply:
    texts = {name: getattr(row, name) for name in TEXTS}
    brief = _in_brief(row, row.space.name, row.author.name, texts, links, timezone.now())
    if row.freshness_rationale:
        brief["freshness"]["rationale"] = row.freshness_rationale
    return {
        **brief,
        "etag": row.etag,
        "for_customers": row.for_customers,
        "publication_requested": row.publication_requested,
        "status": row.status,
        "editor": row.editor.name if row.editor else None,
        "episodes": [uid for uid in row.episodes if uid in episodes],
        "session": row.session or None,
        "shared_with": row.shared_with,
        "lesson": row.lesson,
        "conflicts_with": links[Link.Kind.CONFLICTS_WITH],
        "depends_on": links[Link.Kind.DEPENDS_ON],
        "reviewer": row.reviewer or None,
        "supersedes": next(iter(links[linked.SUPERSEDES]), None),
        "superseded_by": next(iter(links[linked.SUPERSEDED_BY]), None),
        "closed_as": row.closed_as or None,
        "queued_because": [_reason(cause, detail, met) for cause, detail in row.queued_because if insider],
        "counterparts": [_counterpart(each) for each in met],
        "approvals": row.approvals,
        "retirement_requested": row.retirement_requested,
        "rejection_reason": _rejection_reason(row),
        "deferred_until": row.deferred_until if brief["state"] == State.DEFERRED else None,
        "redacted": row.redacted,
        "observed_at": row.observed_at,
        "created_at": row.created_at,
    }


def _reason(cause: str, detail: str, met: list[Counterpart]) -> str:
    """The other's sentence is added here and not stored, as it may be hidden or redacted later."""
    live = next((each for each in met if each.live), None) if cause == Cause.LOOKALIKE else None
    if not live:
        return f"{cause}: {detail}"
    return (
        f"{cause}: {detail} It meets “{live.match.theirs}” in {live.digest}. "
        "You can corroborate or contradict that claim instead, and retire this one."
    )


def _counterpart(found: Counterpart) -> replies.CounterpartReply:
    return {
        "id": found.digest,
        "title": found.title or None,
        "state": found.state,
        "sentence": found.match.theirs,
        "own_sentence": found.match.ours,
        "differences": [
            {"kind": kind, "this": ours.text if ours else None, "other": theirs.text if theirs else None}
            for kind, ours, theirs in found.differences
        ],
    }


def proposed(caller: Caller, result: Proposed) -> replies.ClaimReply | replies.RepeatReply:
    row = result.claim
    if row.author_id == caller.id or row.live:
        return claim(caller, row)
    return replies.RepeatReply(id=row.digest, state=row.state, rejection_reason=_rejection_reason(row))


def _rejection_reason(row: Claim) -> str | None:
    return row.decision_basis if row.state == State.REJECTED else None


def events(caller: Caller, rows: Sequence[Event]) -> list[replies.EventReply]:
    known = _readable_others(caller, rows)

    def reply(event: Event) -> replies.EventReply:
        details = {name: event.data[name] for name in EVENT_DETAILS if name in event.data}
        details |= {
            shown: event.data[name] for name, shown in NAMED_CLAIMS.items() if event.data.get(name) in known
        }
        if event.action == Action.ASKED and event.subject:
            details["to"] = event.subject.name
        common = {"action": event.action, "actor": _name(event), "via": event.via, "at": event.at}
        status = event.data["outcome"]["status"]
        return cast(replies.EventReply, {**common, "basis": event.basis or None, "status": status, **details})

    return [reply(event) for event in rows]


def inbox(caller: Caller, notices: Sequence[Notice], cursor: int) -> replies.InboxReply:
    known = _readable_others(caller, [event for kind, event in notices if kind != "recall"])
    recalled = described(caller, [event.id for kind, event in notices if kind == "recall"])
    recalls = {recall.event_id: _recall(recall) for recall in recalled}

    def reply(kind: Any, event: Event) -> replies.NoticeReply:
        if kind == "recall":
            return recalls[event.id]
        assert event.claim is not None
        notice: replies.NoticeReply = {
            "kind": kind,
            "claim_id": event.claim.digest,
            "action": event.action,
            "at": event.at,
            "actor": _name(event),
            "basis": event.basis or None,
        }
        if kind == "question":
            notice["text"] = event.basis
        if (
            event.action not in (Action.CORRECTED, Action.CLOSED_AS_CONFLICT)
            and event.data.get("other") in known
        ):
            notice["superseded_by"] = event.data["other"]
        return notice

    return {"items": [reply(*notice) for notice in notices], "next": str(cursor)}


def _readable_others(caller: Caller, rows: Sequence[Event]) -> set[str]:
    named = {event.data[name] for event in rows for name in NAMED_CLAIMS if name in event.data}
    return {row.digest for row in readable_by_digest(caller, named)} if named else set()


def _name(event: Event) -> str | None:
    return event.actor.name if event.actor else None


def episode(row: Episode) -> replies.EpisodeReply:
    return {
        "id": row.uid,
        "scope": row.scope,
        "kind": row.kind,
        "content": row.content,
        "refs": row.refs,
        "observer": row.observer.name,
        "at": row.at,
        "redacted": row.redacted,
    }


def me(caller: Caller) -> replies.MeReply:
    return {
        "name": caller.name,
        "kind": "person" if caller.is_person else "agent",
        "grants": [
            {
                "space": grant.space,
                "role": grant.role,
                "weight": grant.weight,
                "read_episodes": grant.reads_episodes,
                "segments": segments_known_to(caller, grant),
            }
            for grant in caller.memberships.values()
        ],
    }


def policy(caller: Caller, scope: Scope, book: PolicyBook | None = None) -> replies.PolicyReply:
    book = book or policy_book(caller.membership(scope.space))
    effective = book.of(scope.segment)
    values = {setting: getattr(effective, setting) for setting in SETTINGS}
    values["protected_topics"] = [topic.model_dump() for topic in effective.protected_topics]
    return cast(replies.PolicyReply, {"scope": str(scope), "version": book.version, **values})


def cursor(position: int | None) -> str | None:
    return None if position is None else str(position)
