"""What every call has: a caller, and perhaps a scope and a place in a list."""

from django.http import HttpRequest
from ninja.security import HttpBearer
from pydantic import BaseModel, Field

from governance.queries.claims import PAGE_SIZE
from governance.rules.access import Caller, Group
from kbportal.throttle import caller_for_bearer


class Paging(BaseModel):
    after: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before")
    limit: int = Field(PAGE_SIZE, ge=1, le=200)

    @property
    def position(self) -> int | None:
        return int(self.after) if self.after else None


class Request(HttpRequest):
    auth: Caller


class TokenAuth(HttpBearer):
    """Each call names its group, as `auth=TokenAuth("read")`. One that does not is closed to limited tokens."""

    def __init__(self, group: Group | None = None) -> None:
        super().__init__()
        self.group = group

    def __call__(self, request: HttpRequest) -> Caller | None:
        """Its own would first copy every header."""
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return self.authenticate(request, token) if scheme.lower() == "bearer" else None

    def authenticate(self, request: HttpRequest, token: str) -> Caller:
        caller = caller_for_bearer(token, "api")
        caller.check_group(self.group)
        return caller


def row_id(text: str) -> int:
    """An id from a path. Anything that is no number gives 0, which is the id of nothing."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0
