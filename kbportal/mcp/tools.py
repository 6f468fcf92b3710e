"""What each tool does: parse the API's fields, call the API's action, and reply as the API does."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ConfigDict

from governance.actions import comments, endorsements, episodes, invalidations, retirements
from governance.errors import Invalid, NotFound
from governance.queries import history
from governance.queries.claims import full_claim_id, get_claim
from governance.queries.episodes import get_episode
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Identifier, Input, Scope, ScopeName
from governance.rules.submissions import ChangeReport, Comment, Observation, Reason, Stance
from kbportal.api import present, replies, teaching
from kbportal.api.requests import Paging
from retrieval import proposing
from retrieval.briefing import briefing
from retrieval.resolver import resolver
from retrieval.teaching.feedback import Report

Arguments = dict[str, Any]
Reply = Mapping[str, Any]

WHY_NOTHING: dict[resolver.Abstention, str] = {
    "no_match": "No approved article answers this.",
    "stale": "The best article is out of date or its source changed, and no person has reconfirmed it.",
    "disputed": "The best article is disputed, and no person has ruled on it.",
    "unreviewed": "A claim matches, but no person has approved it.",
    "internal": "Only an internal claim matches. Do not quote it to a customer.",
}


class Target(Input):
    """What the API takes from its path."""

    model_config = ConfigDict(extra="ignore")

    id: Identifier


class Place(Input):
    """What the API takes from its query string."""

    model_config = ConfigDict(extra="ignore")

    scope: ScopeName


class StrictPaging(Paging, Input):
    pass


def _scoped(caller: Caller, arguments: Arguments) -> Arguments:
    if arguments.get("scope") is not None:
        return arguments
    spaces = list(caller.memberships)
    if not spaces:
        raise NotFound("You belong to no space. Ask an admin for a grant.")
    if len(spaces) > 1:
        raise Invalid.about("scope", f"You have several spaces; name one of {', '.join(spaces)}")
    return {**arguments, "scope": spaces[0]}


def _targeted(arguments: Arguments) -> tuple[str, Arguments]:
    return Target.parse(arguments).id, {name: value for name, value in arguments.items() if name != "id"}


def brief(caller: Caller, arguments: Arguments) -> Reply | str:
    if arguments.get("format") is None:
        arguments = {**arguments, "format": "markdown"}
    found = briefing.brief(caller, briefing.Task.parse(_scoped(caller, arguments)))
    return present.briefing(caller, found) if found.markdown is None else found.markdown


def resolve(caller: Caller, arguments: Arguments) -> Reply:
    scope = Scope.parse(Place.parse(_scoped(caller, arguments)).scope)
    found = resolver.resolve(caller, scope, resolver.RoutedRequest.parse(arguments))
    if found.abstained:
        detail = f"{WHY_NOTHING[found.abstained]} Quote nothing, and hand the request to a person."
        return {"article": None, "abstained": found.abstained, "detail": detail}
    return {"article": found.markdown, "abstained": None}


def give_feedback(caller: Caller, arguments: Arguments) -> Reply:
    return teaching.given(caller, Report.parse(_scoped(caller, arguments)))


def get(caller: Caller, arguments: Arguments) -> Reply:
    target, rest = _targeted(arguments)
    Input.parse(rest)
    with suppress(NotFound):
        return present.claim(caller, get_claim(caller, target))
    with suppress(NotFound):
        return present.episode(get_episode(caller, target))
    raise NotFound("There is no claim or episode with this id that you may see.")


def observe(caller: Caller, arguments: Arguments) -> Reply:
    return present.episode(episodes.observe(Observation.parse(_scoped(caller, arguments)), by=caller))


def propose(caller: Caller, arguments: Arguments) -> Reply:
    result = proposing.propose(Proposal.parse(_scoped(caller, arguments)), by=caller)
    return {**present.proposed(caller, result), "repeat": result.is_repeat}


def endorse(caller: Caller, arguments: Arguments) -> Reply:
    target, rest = _targeted(arguments)
    return present.claim(caller, endorsements.endorse(target, Stance.parse(rest), by=caller))


def retire(caller: Caller, arguments: Arguments) -> Reply:
    target, rest = _targeted(arguments)
    return present.claim(caller, retirements.retire(target, Reason.parse(rest), by=caller))


def report_change(caller: Caller, arguments: Arguments) -> Reply:
    report = ChangeReport.parse(_scoped(caller, arguments))
    return replies.AffectedReply(affected=invalidations.report_change(report, by=caller))


def inbox(caller: Caller, arguments: Arguments) -> Reply:
    paging = StrictPaging.parse(arguments)
    return present.inbox(caller, *history.inbox(caller, paging.position or 0, paging.limit))


def answer(caller: Caller, arguments: Arguments) -> Reply:
    target, rest = _targeted(arguments)
    message = Comment.parse(rest)
    if message.to:
        raise Invalid.about("to", "An answer goes to the reviewers; leave this out")
    action = comments.comment(target, message, by=caller, may_ask=False)
    return replies.CommentReply(claim_id=full_claim_id(caller, target), action=action)
