"""The JSON API, assembled. Whatever goes wrong in it leaves as a problem document."""

from functools import cached_property
from typing import Any

import orjson
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError
from ninja.openapi.schema import OpenAPISchema
from ninja.params.models import BodyModel
from ninja.parser import Parser

from governance.errors import Invalid, NotFound, Refusal, TooLarge, Unauthenticated, refusal_from
from kbportal.api import answers, claims, description, events, evidence, imports, membership, teaching
from kbportal.api.problems import NO_TOKEN, TOO_LARGE, problem_response
from kbportal.api.requests import TokenAuth
from kbportal.outages import outage_behind


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return orjson.loads(request.body)


class Api(NinjaAPI):
    def validation_error_from_error_contexts(self, error_contexts: list[Any]) -> Any:
        context = error_contexts[0]
        error = context.pydantic_validation_error
        is_wrapped = issubclass(context.model, BodyModel) or error.errors()[0]["loc"][0] == "paging"
        return refusal_from(error, wrappers=int(is_wrapped))

    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self._described

    @cached_property
    def _described(self) -> OpenAPISchema:
        """Made once: it takes a tenth of a second, and anyone may ask for it."""
        schema = super().get_openapi_schema()
        description.complete(schema)
        return schema


api = Api(
    title="kbportal",
    version="1",
    auth=TokenAuth(),
    parser=JsonParser(),
    urls_namespace="api",
    description=description.INTRODUCTION,
    docs_url=None,
)
api.add_router("/claims", claims.router)
for router in (
    answers.router,
    events.router,
    evidence.router,
    imports.router,
    membership.router,
    teaching.router,
):
    api.add_router("", router)


def refusal_for(error: Exception) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case AuthenticationError():
            return Unauthenticated(NO_TOKEN)
        case RequestDataTooBig():
            return TooLarge(TOO_LARGE)
        case TooManyFieldsSent():
            return Invalid("The address has too many parameters.")
        case HttpError(__cause__=orjson.JSONDecodeError() as cause):
            return Invalid(f"The body is not valid JSON in UTF-8: {cause}")
    return outage_behind(error)


def _answer(request: HttpRequest, error: Any) -> HttpResponse:
    if refusal := refusal_for(error):
        return problem_response(refusal)
    raise error


for kind in (Exception, HttpError, AuthenticationError):
    api.add_exception_handler(kind, _answer)


@csrf_exempt
def no_such_call(request: HttpRequest) -> HttpResponse:
    return problem_response(NotFound("There is no such call; /api/v1/openapi.json lists them."))
