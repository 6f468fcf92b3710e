from django.urls import URLPattern, URLResolver, include, path, re_path

from kbportal.pages import (
    account,
    auth,
    claim,
    disputes,
    knowledge,
    playground,
    proposing,
    queue,
    sso,
    stale,
    today,
)

urlpatterns: list[URLPattern | URLResolver] = [
    path("", today.home, name="home"),
    path("login", auth.log_in, name="login"),
    path("logout", auth.log_out, name="logout"),
    path("sso/start", sso.start, name="sso_start"),
    path("sso/callback", sso.callback, name="sso_callback"),
    path("welcome/<secret>", auth.welcome, name="welcome"),
    re_path(r"^claims/(?P<digest>[0-9a-f]{12,64})$", claim.claim, name="claim"),
    path("s/<space>/", today.today, name="today"),
    path("s/<space>/counts", today.counts, name="counts"),
    path("s/<space>/spaces", today.spaces, name="spaces"),
    path("s/<space>/queue", queue.queue, name="queue"),
    path("s/<space>/disputes", disputes.disputes, name="disputes"),
    path("s/<space>/stale", stale.stale, name="stale"),
    path("account", account.account, name="account"),
    path("s/<space>/knowledge", knowledge.knowledge, name="knowledge"),
    path("s/<space>/propose", proposing.propose, name="propose"),
    path("s/<space>/playground", playground.resolve, name="playground"),
    path("s/<space>/playground/briefing", playground.brief, name="playground_briefing"),
    path("", include("kbportal.pages.answers.urls")),
    path("", include("kbportal.pages.manage.urls")),
]
