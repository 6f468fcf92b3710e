"""What every call has: a caller, and perhaps a scope and a place in a list."""

from typing import Annotated

from django.http import HttpRequest
from ninja.security import HttpBearer
from pydantic import Field

from governance.queries.callers import caller_with_token
from governance.rules.access import Caller

Cursor = Annotated[str, Field(pattern=r"^[0-9]{0,18}$", description="The `next` of the page before")]
PageSize = Annotated[int, Field(ge=1, le=200)]


class Request(HttpRequest):
    auth: Caller


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Caller:
        return caller_with_token(token.strip(), "api")


def position(cursor: str) -> int | None:
    return int(cursor) if cursor else None
