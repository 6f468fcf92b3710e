from django.urls import URLPattern, URLResolver, include, path, re_path

from kbportal.pages import claim, disputes, entrance, queue, stale, today

urlpatterns: list[URLPattern | URLResolver] = [
    path("", today.home, name="home"),
    path("login", entrance.log_in, name="login"),
    path("logout", entrance.log_out, name="logout"),
    path("welcome/<secret>", entrance.welcome, name="welcome"),
    re_path(r"^claims/(?P<digest>[0-9a-f]{64})$", claim.claim, name="claim"),
    path("s/<space>/", today.today, name="today"),
    path("s/<space>/counts", today.counts, name="counts"),
    path("s/<space>/spaces", today.spaces, name="spaces"),
    path("s/<space>/queue", queue.queue, name="queue"),
    path("s/<space>/disputes", disputes.disputes, name="disputes"),
    path("s/<space>/stale", stale.stale, name="stale"),
    path("", include("kbportal.pages.manage.urls")),
]
