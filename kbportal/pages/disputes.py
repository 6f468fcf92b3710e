"""Disputes, each side beside the other."""

from django.http import HttpResponse

from governance.queries import queue
from kbportal.pages.visits import Visit, page
from kbportal.pages.worklist import Worklist


@page("reviewer")
def disputes(visit: Visit) -> HttpResponse:
    worklist = Worklist(visit, "disputes.html", queue.disputes(visit.caller, visit.space.space), {})
    return worklist.show(title="Disputes") if visit.posted is None else worklist.act(title="Disputes")
