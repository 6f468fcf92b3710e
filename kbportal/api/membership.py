"""The calls about the caller and the scopes it works in."""

from django.http import HttpResponse
from ninja import Query, Router

from governance.actions.policies import set_policy
from governance.queries import history
from governance.rules.fields import Scope, ScopeName
from governance.rules.policy import PolicyPatch
from kbportal.api import present, replies
from kbportal.api.requests import Paging, Request, TokenAuth
from kbportal.api.responses import json_response

router = Router(tags=["membership"])


@router.get("/me", auth=TokenAuth("read"), response=replies.MeReply)
def read_me(request: Request) -> HttpResponse:
    """Whose token this is, with their role in each space and its segments."""
    return json_response(present.me(request.auth))


@router.get("/inbox", auth=TokenAuth("read"), response=replies.InboxReply)
def read_inbox(request: Request, paging: Query[Paging]) -> HttpResponse:
    """Decisions on your claims, questions for you, and recalls. Keep `next` and send it as `after`."""
    return json_response(
        present.inbox(request.auth, *history.inbox(request.auth, paging.position or 0, paging.limit))
    )


@router.get("/policy", auth=TokenAuth("read"), response=replies.PolicyReply)
def read_policy(request: Request, scope: Query[ScopeName]) -> HttpResponse:
    """The policy in effect in a scope, with what it inherits."""
    return json_response(present.policy(request.auth, Scope.parse(scope)))


@router.patch("/policy", auth=TokenAuth("admin"), response=replies.PolicyReply)
def change_policy(request: Request, scope: Query[ScopeName], body: PolicyPatch) -> HttpResponse:
    """For admins. Saves a new version."""
    where = Scope.parse(scope)
    return json_response(present.policy(request.auth, where, set_policy(where, body, by=request.auth)))
