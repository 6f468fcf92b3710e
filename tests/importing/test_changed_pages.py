"""A merge that is both reported as a change and imported."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import Claim

SITE = "https://help.example.com/"
CODE = "https://git.example.com/hours.yaml"


def days_ago(days):
    return (timezone.now() - timedelta(days)).date().isoformat()


def is_quoted(team):
    return team.reader.resolve("Opening hours").status_code == 200


def merge(team, docs, text, changed=f"{SITE}hours", **front_matter):
    docs.write("hours.md", text, title="Opening hours", **front_matter)
    team.scout.report_change(changed)
    docs.sync(url_prefix=SITE)


@pytest.mark.parametrize("field", ["last_reviewed", "lastmod"])
def test_a_dated_page_is_not_withheld_by_the_change_that_it_brings(team, docs, field):
    for text in ("We open at nine.", "We open at ten."):
        merge(team, docs, text, **{field: days_ago(30)})
        assert is_quoted(team)
    team.scout.report_change(f"{SITE}hours")
    docs.sync(url_prefix=SITE)
    assert not is_quoted(team)


def test_a_change_to_another_source_still_withholds_it(team, docs):
    merge(team, docs, "We open at nine.", CODE, last_reviewed=days_ago(30), refs=[CODE])
    assert not is_quoted(team)


def test_an_edit_does_not_restart_a_pages_own_days_but_a_new_review_date_does(team, docs):
    merge(team, docs, "We open at nine.", last_reviewed=days_ago(30), freshness="20 days")
    assert not is_quoted(team)
    assert Claim.objects.get(key="hours.md").last_reviewed.date().isoformat() == days_ago(30)
    merge(team, docs, "We open at nine.", last_reviewed=days_ago(1), freshness="20 days")
    assert is_quoted(team)
