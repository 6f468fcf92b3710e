from django.urls import include, path, re_path

from kbportal.api.app import api, no_such_call
from kbportal.health import healthz
from kbportal.mcp import oauth
from kbportal.metrics import metrics
from kbportal.pages.reference import reference

urlpatterns = [
    path("api/v1/docs", reference, name="reference"),
    path("api/v1/", api.urls),
    re_path(r"^api/", no_such_call),
    *(path(route, oauth.use_a_token) for route in oauth.PATHS),
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("kbportal.pages.urls")),
]

handler400 = "kbportal.pages.failures.bad_request"
handler404 = "kbportal.pages.failures.not_found"
handler500 = "kbportal.pages.failures.crashed"
