"""History and insights."""

import csv
import io
from datetime import date, timedelta

import pytest
from django.utils import timezone

from governance.models import Claim, Event, Space
from governance.queries import log
from kbportal.pages.manage.charts import Series, stacked
from retrieval.resolver import tallies
from tests.jobs import run_jobs
from tests.pages.reading import submit, words

HISTORY, INSIGHTS = "/s/support/history", "/s/support/insights"


def downloaded(team, **query):
    reply = team.mina.browser().get(f"{HISTORY}.csv", query)
    return list(
        csv.DictReader(io.StringIO(b"".join(reply.streaming_content).decode("utf-8-sig"), newline=""))
    )


def test_history_is_filtered_by_action_actor_and_day(team, later):
    team.approved("Parcels ship on Mondays")
    later(days=2)
    team.scribe.propose("The lift is out of order")
    team.outsider.propose("Sales has its own history")
    today = timezone.now().date()

    def actors(**query):
        return [event.actor.name for event in team.mina.browser().get(HISTORY, query).context["events"]]

    assert actors(action="proposed") == ["scribe", "scout"]
    assert actors(actor="mina") == ["mina"]
    assert actors(since=today) == ["scribe"]
    assert actors(action="proposed", until=today - timedelta(1)) == ["scout"]
    assert actors(since=today + timedelta(1)) == actors(actor="outsider") == []
    assert team.mina.browser().get(HISTORY, {"since": "yesterday"}).status_code == 400


def test_history_names_a_changed_source_until_a_redaction_erases_it(team):
    source = "https://example.com/customers/jo-bloggs"
    claim = team.approved("Parcels ship on Mondays", refs=[source])
    team.scribe.report_change(source)
    assert f"scribe reported a changed source {source}" in words(team.mina.browser().get(HISTORY))
    assert [row["sources"] for row in downloaded(team, action="change_reported")] == [source]
    submit(team.ada, claim, "redact", basis="It names a customer")
    assert "changed source Its address was erased" in words(team.mina.browser().get(HISTORY))
    assert source not in str(downloaded(team))


def test_a_change_of_mail_settings_names_the_person_once(team):
    team.mina.browser().post("/account", {"do": "mail", "email": "mina@example.com"})
    assert "mina changed their mail settings in the browser" in words(team.mina.browser().get(HISTORY))


def test_the_download_holds_every_event_of_the_space_once(team, monkeypatch):
    monkeypatch.setattr(log, "CHUNK_SIZE", 4)
    count = Event.objects.filter(space__name="support").count()
    assert [int(row["number"]) for row in downloaded(team)] == list(range(count, 0, -1))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1+1", "\t=1", "＝1"])
def test_no_cell_of_the_download_is_a_formula(team, text):
    team.mina.review(team.scout.propose('=A1,"x"'), "reject", text)
    [row] = downloaded(team, action="rejected")
    assert (row["headline"], row["basis"]) == ('\'=A1,"x"', f"'{text}")


def test_the_page_reports_the_workers_check_and_can_ask_for_another(team):
    team.approved("Parcels ship on Mondays")
    mina = team.mina.browser()
    assert "Not checked yet" in mina.get(HISTORY).text
    run_jobs("check_histories", "check_history")
    Claim.objects.update(statement="Parcels ship on Fridays")
    run_jobs("check_histories", "check_history")
    assert "The chain verifies" in mina.get(HISTORY).text
    assert "Checking…" in mina.post(f"{HISTORY}/check", follow=True).text
    run_jobs("check_histories", "check_history")
    page = mina.get(HISTORY).text
    assert "does not verify" in page and "was edited" in page


def test_insights_chart_each_days_queue(team, later):
    first = team.scout.propose("Parcels ship on Mondays")
    run_jobs("figures")
    later(days=2)
    team.scout.propose("The lift is out of order")
    run_jobs("figures")
    later(days=1)
    team.mina.approve(first)
    run_jobs("figures")
    shown = team.mina.browser().get(INSIGHTS).context
    assert [column.values[0][1] for column in shown["charts"]["queue"].columns] == [1, 2, 1]
    assert (shown["waiting"], shown["live"]) == (1, 1)


def test_insights_give_the_hit_rate_and_the_gaps_of_this_space(team):
    support, sales = (Space.objects.get(name=name).id for name in ("support", "sales"))
    for label, outcome in [("post", "served")] * 2 + [("post", "stale"), ("<b>tax", "no_match")]:
        tallies.add(support, label, outcome, None)
    tallies.add(sales, "deals", "no_match", None)
    assert "<strong>50%</strong>" in team.mina.browser().get(INSIGHTS).text
    reply = team.mina.browser().get("/s/support/answers/gaps")
    assert reply.context["labels"] == [("<b>tax", 1, 1, 1, 0, 0), ("post", 1, 3, 0, 0, 0)]
    assert "&lt;b&gt;tax" in reply.text


@pytest.mark.parametrize("size", [0, 0.3, 1, 41, 100_000])
def test_columns_stay_inside_their_chart(size):
    day = date(2027, 1, 1)
    chart = stacked("", [day], [Series("a", "1", {day: size}), Series("b", "2", {day: size})])
    bars = chart.columns[0].bars
    assert len(bars) == (2 if size else 0)
    assert all(0 <= bar.y <= bar.y + bar.height <= 100.01 for bar in bars)


def test_history_tells_a_change_of_weight_from_a_change_of_role(team):
    team.scout.grant("contributor", weight=0.5)
    team.critic.grant("reader", weight=0)
    text = team.mina.browser().get("/s/support/history").text
    assert "changed the trust weight of <b>scout</b> from 1 to 0.50" in text
    assert "set the role of <b>critic</b> to reader, with trust weight 0<" in text
    assert "set the role of <b>scout</b> to contributor<" in text
