"""Each page makes the same number of queries for 10 items and for 1,000."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.actions.imports import Article, Importer
from governance.models import Claim, Endorsement
from governance.rules.access import OPERATOR
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from tests.pages.reading import url_of, words

PRICES = "https://example.com/prices.md"
PINNED = {"today": 31, "counts": 8, "queue": 32, "queue item": 19, "disputes": 25, "stale": 25, "claim": 28}


def add(team, numbers, premise):
    """For each number a waiting claim, and an approved one that is stale, disputed and depends on `premise`."""
    for approver in (None, team.ada.caller):
        fields = {"refs": [PRICES], "depends_on": [premise["id"]]} if approver else {}
        proposals = [
            Proposal(scope="support", statement=f"Shelf {n}.", key=f"{n}-{bool(approver)}", **fields)
            for n in numbers
        ]
        Importer(Scope("support"), OPERATOR, approver).add(
            [Article.screened(p, "shelves") for p in proposals]
        )
    critic = team.critic.actor
    Endorsement.objects.bulk_create(
        Endorsement(claim=claim, actor=critic, is_objection=True, at=claim.created_at, basis="It is empty")
        for claim in Claim.objects.filter(live=True, contradictions=0).exclude(digest=premise["id"])
    )
    # Settles those claims, and so counts their objections.
    team.scribe.report_change(PRICES)


def test_query_counts_do_not_grow_with_the_work(team):
    premise = team.approved("Shelves are checked daily.")
    waiting = team.scout.propose("Parcels leave at noon.")
    browser = team.mina.browser()
    pages = {
        "today": ("/s/support/", {}),
        "counts": ("/s/support/counts", {}),
        "queue": ("/s/support/queue", {}),
        "queue item": (f"/s/support/queue?item={waiting['id']}", {"HX-Target": "detail"}),
        "disputes": ("/s/support/disputes", {}),
        "stale": ("/s/support/stale", {}),
        "claim": (url_of(premise), {}),
    }

    def queries(path, headers):
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(path, headers=headers).status_code == 200
        # Chroma is left empty, as its hits vary. A server reads the vectors of an exact search only once.
        return sum(not query["sql"].startswith('SELECT "retrieval_vector"') for query in captured)

    for numbers, counts in ((range(10), "21 11 10 10"), (range(10, 1000), "1,000+ 1,000+ 1,000 1,000")):
        add(team, numbers, premise)
        assert words(browser.get("/s/support/counts")) == counts
        assert {name: queries(*request) for name, request in pages.items()} == PINNED
