"""The calls that report what happened in the world: episodes, and changes to artifacts."""

from django.http import HttpResponse
from ninja import Query, Router

from governance.actions import episodes, erasures, invalidations, redactions
from governance.queries.episodes import get_episode, list_episodes
from governance.rules.fields import Scope, ScopeName
from governance.rules.submissions import ChangeReport, Observation, Reason
from kbportal.api import present, replies
from kbportal.api.requests import Paging, Request, TokenAuth
from kbportal.api.responses import json_response

router = Router(tags=["evidence"])


@router.post("/episodes", auth=TokenAuth("contribute"), response={201: replies.EpisodeReply})
def observe(request: Request, body: Observation) -> HttpResponse:
    """Records a raw note that claims can cite. Episodes are never briefed."""
    return json_response(present.episode(episodes.observe(body, by=request.auth)), 201)


@router.get("/episodes", auth=TokenAuth("read"), response=replies.EpisodePage)
def browse_episodes(request: Request, scope: Query[ScopeName], paging: Query[Paging]) -> HttpResponse:
    """Your own episodes; for reviewers and consolidators, everyone's."""
    page = list_episodes(request.auth, Scope.parse(scope), paging.position, paging.limit)
    items = [present.episode(row) for row in page.items]
    return json_response(replies.EpisodePage(items=items, next=present.cursor(page.next)))


@router.get("/episodes/{id}", auth=TokenAuth("read"), response=replies.EpisodeReply)
def read_episode(request: Request, id: str) -> HttpResponse:
    """For its observer, the space's reviewers, and agents that may read episodes."""
    return json_response(present.episode(get_episode(request.auth, id)))


@router.post(
    "/episodes/{id}/redaction",
    auth=TokenAuth("admin"),
    response={200: replies.EpisodeReply, 202: replies.EpisodeReply},
)
def redact_episode(request: Request, id: str, body: Reason) -> HttpResponse:
    """For admins. Blanks the episode's text for good. 202: files are still being cleared."""
    episode = redactions.redact_episode(id, body, by=request.auth)
    return json_response(present.episode(episode), 202 if erasures.pending() else 200)


@router.post("/invalidations", auth=TokenAuth("report"), response=replies.AffectedReply)
def report_change(request: Request, body: ChangeReport) -> HttpResponse:
    """Makes suspect every claim in the space that refers to these URIs, however they are escaped."""
    return json_response(replies.AffectedReply(affected=invalidations.report_change(body, by=request.auth)))
