"""Disputes, each side beside the other."""

from django.http import HttpResponse

from governance.queries import queue
from kbportal.pages.context import PageContext, page
from kbportal.pages.worklist import Worklist


@page("reviewer")
def disputes(ctx: PageContext) -> HttpResponse:
    worklist = Worklist(ctx, "disputes.html", queue.disputes(ctx.caller, ctx.space.space), {})
    return worklist.show(title="Disputes") if ctx.posted is None else worklist.submit(title="Disputes")
