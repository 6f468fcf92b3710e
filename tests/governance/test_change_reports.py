"""How reports are matched with refs, repeated and dismissed."""

from importlib import import_module

import pytest
from django.apps import apps

from governance.models import ArtifactChange, Event, Tag
from governance.rules.history import text_digest
from governance.rules.uris import source_of, sources_under
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, SOURCE, moment, resolved
from tests.jobs import run_jobs
from tests.pages.reading import form_of, words

TODAY = "/s/support/"


@pytest.mark.parametrize(
    ("ref", "reported", "matches"),
    [
        ("https://a.example/Fees%20(EU).md", "https://a.example/Fees%20%28EU%29.md", True),
        ("https://a.example/caf%c3%a9", "HTTPS://A.Example:443/x/../cafe\u0301", True),
        ("https://a.example", " https://a.example/", True),
        ("https://a.example/faq#fees", "https://a.example/faq", True),
        ("./docs/a b.md", "docs/a%20b.md", True),
        ("http://[::1/%zz", "http://[::1/%zz", True),
        ("https://a.example/faq#fees", "https://a.example/faq#tax", False),
        ("https://a.example/a%2Fb", "https://a.example/a/b", False),
        ("https://a.example/a?id=1", "https://a.example/a?id=2", False),
        ("https://a.example:8443/a", "https://a.example/a", False),
        ("https://a.example/%E9", "https://a.example/%E8", False),
    ],
)
def test_uris_are_compared_in_a_normal_form(ref, reported, matches):
    assert (source_of(reported) in sources_under([ref])) == matches


def test_what_the_first_release_stored_is_brought_to_the_normal_form(team):
    ref, reported = f"{SOURCE}%20(EU)", f"{SOURCE}%20%28EU%29"
    claim = team.approved(REFUNDS, refs=[ref])
    Tag.objects.filter(kind="ref").update(value=text_digest(ref))
    team.scribe.report_change(reported)
    ArtifactChange.objects.update(source="")
    assert team.row(claim).state == "validated"
    import_module("governance.migrations.0022_normal_uris").use_normal_forms(apps, None)
    run_jobs("recompute")
    assert team.row(claim).state == "stale"
    assert team.critic.report_change(f"{SOURCE} (EU)") == [claim["id"]]


def test_a_version_that_was_reported_before_changes_nothing(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    for version in ("a1", "b2", "b2"):
        assert team.scribe.report_change(SOURCE, version=version) == [claim["id"]]
    etag, events = team.raj.review(claim, "reconfirm")["etag"], Event.objects.count()
    assert team.scribe.report_change(SOURCE, version="a1") == []
    assert Event.objects.count() == events
    assert team.critic.report_change(SOURCE, version="b2") == []
    assert (team.raj.read(claim)["etag"], resolved(team.reader)) == (etag, "served")
    assert team.scribe.report_change(SOURCE, version="c3") == [claim["id"]]


def test_a_report_that_cast_no_doubt_does_not_swallow_anothers_of_that_version(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.critic.report_change(SOURCE, version="a1", changed_at=moment(days=-9))
    assert team.scribe.report_change(SOURCE, version="a1") == [claim["id"]]


def test_today_names_whoever_withholds_many_articles_and_dismisses_their_reports(team):
    claims = [
        team.approved(text, refs=[SOURCE, f"doc:{n}"]) for n, text in enumerate((REFUNDS, DEPLOYS, PARKING))
    ]
    team.critic.report_change("doc:2")
    team.scribe.report_change(SOURCE)
    raj = team.raj.browser()
    today = raj.get(TODAY)
    assert "scribe withholds 3 articles" in words(today)

    team.scribe.report_change("doc:0")
    assert raj.post(TODAY, form_of(today, "dismiss") | {"basis": "A bad job"}).status_code == 409
    raj.post(TODAY, form_of(raj.get(TODAY), "dismiss") | {"basis": "A bad job"})
    assert [team.row(claim).state for claim in claims] == ["validated", "validated", "stale"]
    assert "withholds" not in words(raj.get(TODAY))
    assert "raj dismissed the change reports of scribe" in words(raj.get("/s/support/history"))
    assert len(team.scribe.report_change(SOURCE)) == 3
    assert resolved(team.reader) == "stale"


@pytest.mark.parametrize(("ended_by", "answer"), [("scout", "served"), ("mina", "stale")])
def test_a_private_premise_withholds_an_article_only_if_people_end_it(team, ended_by, answer):
    premise = team.scout.propose(DEPLOYS, audience="agent")
    team.approved(REFUNDS, depends_on=[premise["id"]])
    team.scout.retire(premise) if ended_by == "scout" else team.mina.review(premise, "revoke")
    assert resolved(team.reader) == answer
