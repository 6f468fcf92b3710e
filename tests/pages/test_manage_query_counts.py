"""No page asks the database more often because a space holds more."""

from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.actions import uploads
from governance.actions.imports import Article, Importer
from governance.models import Actor, Grant, PolicyVersion, Space, Token, Upload
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval.models import Tally
from tests.jobs import run_jobs

QUERIES = {
    "topics": 15,
    "policy": 9,
    "policy/try": 8,
    "policy/versions": 9,
    "knowledge": 13,
    "knowledge?state=validated&topic=security": 15,
    "propose": 9,
    "playground": 9,
    "playground/briefing": 9,
    "people": 11,
    "people/scout": 14,
    "invite": 8,
    "add-agent": 8,
    "add-space": 8,
    "imports": 11,
    "imports/{upload}": 10,
    "insights": 10,
    "history": 11,
    "/account": 10,
}


def grow(team, upload, numbers):
    """Adds, for each number, one of everything that a page lists."""
    ada, now = team.ada.caller, timezone.now()
    space = Space.objects.get(name="support")
    fields = {"scope": "support", "topics": ["security"]}
    articles = [
        Article.screened(
            Proposal.parse({**fields, "key": f"k{n}", "statement": f"Locker {n} is free"}), "faq.csv"
        )
        for n in numbers
    ]
    Importer(Scope("support"), ada, ada).add(articles[::2])
    Importer(Scope("support"), ada).add(articles[1::2])
    actors = Actor.objects.bulk_create(Actor(name=f"m{n}", kind=("agent", "person")[n % 2]) for n in numbers)
    Grant.objects.bulk_create(Grant(actor=actor, space=space, role="contributor") for actor in actors)
    Token.objects.bulk_create(
        Token(actor=holder, name="t", digest=f"{holder.name}{n}", created_at=now)
        for holder in (team.ada.actor, team.scout.actor)
        for n in numbers
    )
    PolicyVersion.objects.bulk_create(
        PolicyVersion(space=space, number=n + 1, values={"k": n % 9 + 1}, author_id=ada.id, at=now)
        for n in numbers
    )
    Tally.objects.bulk_create(
        Tally(space=space, day=now.date() - timedelta(n % 30), label=f"l{n}", outcome="no_match", count=1)
        for n in numbers
    )
    options = dict.fromkeys(("approve", "include_flagged", "sync", "dry_run"), False)
    Upload.objects.bulk_create(
        Upload(space=space, uploader_id=ada.id, name="faq.csv", created_at=now, finished_at=now, **options)
        for _ in numbers
    )
    uploads.report(upload, [(f"faq.csv:{n}", "waiting", "") for n in numbers])
    run_jobs("figures")


def test_each_page_makes_the_same_queries_for_10_items_and_for_1000(team):
    upload = uploads.submit(
        "faq.csv", b"", 0, uploads.Options(scope="support", source="faq"), by=team.ada.caller
    )
    ada = team.ada.browser()

    def queries(page):
        url = page if page.startswith("/") else f"/s/support/{page.format(upload=upload.id)}"
        with CaptureQueriesContext(connection) as made:
            assert ada.get(url).status_code == 200
        return len(made)

    # The first request reads the policy, which is then kept.
    queries("policy")
    for numbers in (range(10), range(10, 1000)):
        grow(team, upload, numbers)
        assert {page: queries(page) for page in QUERIES} == QUERIES
