from django.urls import path

from kbportal.pages.manage import (
    access_log,
    exports,
    history,
    imports,
    insights,
    member,
    people,
    policy,
    topics,
    webhooks,
)

urlpatterns = [
    path("s/<space>/topics", topics.topics, name="topics"),
    path("s/<space>/policy", policy.policy, name="policy"),
    path("s/<space>/policy/try", policy.sample, name="policy_sample"),
    path("s/<space>/policy/versions", policy.versions, name="policy_versions"),
    path("s/<space>/people", people.people, name="people"),
    path("s/<space>/people/<name>", member.member, name="member"),
    path("s/<space>/access-log", access_log.access_log, name="access_log"),
    path("s/<space>/invite", people.invite, name="invite"),
    path("s/<space>/add-agent", people.add_agent, name="add_agent"),
    path("s/<space>/add-space", people.add_space, name="add_space"),
    path("s/<space>/imports", imports.imports, name="imports"),
    path("s/<space>/imports/<int:pk>", imports.progress, name="import"),
    path("s/<space>/export", exports.download, name="export"),
    path("s/<space>/webhooks", webhooks.webhooks, name="webhooks"),
    path("s/<space>/insights", insights.insights, name="insights"),
    path("s/<space>/history", history.history, name="history"),
    path("s/<space>/history/check", history.check, name="history_check"),
    path("s/<space>/history.csv", history.download, name="history_csv"),
]
