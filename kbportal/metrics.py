"""`/metrics`, for Prometheus. Requests are timed as they pass; everything else is read when it is asked for."""

import os
from collections.abc import Iterator
from functools import cache

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from governance.errors import NotFound, Unauthenticated
from governance.models import Claim
from governance.rules.states import Lane
from kbportal import health
from kbportal.api.problems import problem_response
from retrieval.models import Resolution

# Where each of several web processes keeps its counts, for whichever of them is asked.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_requests = Histogram(
    "kbportal_request_seconds",
    "Time from a request's arrival to the start of its reply",
    ["method", "route", "status"],
    buckets=[0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registry=None,
)


@cache
def timings(method: str, route: str, status: int) -> Histogram:
    return _requests.labels(method, route, status)


class _Present(Collector):
    def collect(self) -> Iterator[Metric]:
        down, backlog = health.examine()
        up = GaugeMetricFamily("kbportal_up", "1 if this part passes its check in /healthz", labels=["part"])
        for part in health.PARTS:
            up.add_metric([part], int(part not in down))
        yield up
        if backlog is None:
            return
        yield GaugeMetricFamily("kbportal_index_backlog", "Claims waiting to be indexed", backlog)
        batches = Resolution.objects.filter(done=False).count()
        yield GaugeMetricFamily("kbportal_batches_waiting", "Batches of requests not yet answered", batches)
        counts = dict(Claim.objects.filter(lane__isnull=False).values_list("lane").annotate(Count("id")))
        waiting = GaugeMetricFamily("kbportal_claims_waiting", "Claims waiting for people", labels=["lane"])
        for lane in Lane:
            waiting.add_metric([lane.name.lower()], counts.get(lane, 0))
        yield waiting


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problem_response(NotFound("Metrics are off until KB_METRICS_TOKEN is set."))
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return problem_response(Unauthenticated("Send KB_METRICS_TOKEN as Authorization: Bearer TOKEN."))
    registry = CollectorRegistry()
    registry.register(_Present())
    if SHARED_FOLDER in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
