"""Knowledge, proposing and the playground."""

import json
import re
import shlex

import pytest

from governance.actions import proposals
from governance.models import Claim, Event
from governance.rules.content import Proposal
from retrieval.index import indexing
from retrieval.models import Tally
from tests.cast import REQUIRED, Member

KNOWLEDGE, PROPOSE, PLAYGROUND = (f"/s/support/{name}" for name in ("knowledge", "propose", "playground"))
REFUNDS = "Refunds reach your card within ten working days."


@pytest.fixture
def theo(team):
    return Member("theo", "person", "contributor")


def found(person, **query):
    return [claim.headline for claim in person.browser().get(KNOWLEDGE, query).context["claims"]]


def test_search_needs_every_word_and_combines_with_filters(team):
    team.approved("Parcels ship on Mondays", topics=["post/parcels"])
    team.scribe.propose("Parcels to Norway need a customs form", scope="support/export", topics=["postage"])
    assert found(team.mina, q="parcel norway") == ["Parcels to Norway need a customs form"]
    assert len(found(team.mina, q="parcels")) == 2
    for narrowing in ({"state": "live"}, {"state": "validated"}, {"topic": "post"}, {"author": "scout"}):
        assert found(team.mina, q="parcels", **narrowing) == found(team.mina, **narrowing)
        assert found(team.mina, **narrowing) == ["Parcels ship on Mondays"]
    assert found(team.mina, scope="support/export") == ["Parcels to Norway need a customs form"]
    assert found(team.mina, q='"* NEAR( %') == []


def test_the_state_filter_follows_the_clock_with_no_worker(team, later):
    team.approved("Parcels ship on Mondays")
    later(days=91)
    assert (found(team.mina, state="validated"), found(team.mina, state="stale")) == (
        [],
        ["Parcels ship on Mondays"],
    )


def test_pages_hold_every_claim_once(team, theo):
    for number in range(53):
        team.scout.propose(f"Locker {number} is free")
    mina = team.mina.browser()
    first = mina.get(KNOWLEDGE).context
    rest = mina.get(first["more"]).context
    assert [claim.headline for claim in first["claims"] + rest["claims"]] == [
        f"Locker {number} is free" for number in reversed(range(53))
    ]
    assert rest["more"] == ""


def test_a_contributor_sees_no_trace_of_what_is_not_theirs_to_see(auto, theo):
    auto.approved("Parcels ship on Mondays")
    auto.scribe.propose("Zebra passwords are shared", scope="support/zebra", topics=["zebra"])
    auto.scribe.propose("Zebra is my own note", audience="agent", topics=["zebra-notes"])
    auto.outsider.propose("Zebra belongs to sales")
    browser = theo.browser()
    for url in (KNOWLEDGE, PROPOSE, PLAYGROUND, "/s/support/policy"):
        page = browser.get(url).text.lower()
        assert not re.search(r"zebra|\bscribe", page)
    for query in ({"q": "zebra"}, {"topic": "zebra"}, {"author": "scribe"}, {"state": "proposed"}):
        assert found(theo, **query) == [] != found(auto.mina, **query)
    for name in ("topics", "people", "people/scout", "insights", "history", "history.csv", "imports"):
        assert browser.get(f"/s/support/{name}").status_code == 403
    assert browser.get("/s/sales/knowledge").status_code == 404


def test_a_preview_stores_nothing_and_proposing_does(team, theo):
    data = {"statement": "Rotate **credentials**\r\nweekly", "topics": "ops, Keys", **REQUIRED}
    preview = theo.browser().post(PROPOSE, data | {"do": "preview"})
    assert "<strong>credentials</strong>" in preview.text and "protected topic security" in preview.text
    assert not Claim.objects.exists()
    sent = theo.browser().post(PROPOSE, data | {"do": "propose"})
    claim = Claim.objects.get()
    assert sent.url == f"/claims/{claim.digest}"
    assert (claim.statement, claim.topics, claim.state) == (
        "Rotate **credentials**\nweekly",
        ["ops", "keys"],
        "proposed",
    )


def test_missing_fields_are_marked_and_the_text_is_kept(team, theo):
    reply = theo.browser().post(PROPOSE, {"statement": "Parcels ship on Mondays", "do": "propose"})
    assert (reply.status_code, set(reply.context["form"].errors)) == (422, set(REQUIRED))
    assert "Parcels ship on Mondays" in reply.text


def test_a_credential_is_refused_and_not_echoed(team, theo):
    reply = theo.browser().post(
        PROPOSE, {"statement": f"Use {team.scout.token}", "do": "propose", **REQUIRED}
    )
    assert reply.status_code == 400 and "Nothing was stored" in reply.text
    assert team.scout.token not in reply.text


def test_repeating_anothers_waiting_claim_does_not_open_it(team, theo):
    team.scout.propose("Parcels ship on Mondays")
    reply = theo.browser().post(
        PROPOSE, {"statement": "Parcels ship on Mondays", "do": "propose", **REQUIRED}
    )
    assert reply.status_code == 422 and "proposed this already" in reply.text and "scout" not in reply.text


def test_only_the_author_revises_and_sees_the_difference_first(team, theo):
    claim = team.mina.approve(theo.propose("Parcels ship on Mondays"))
    url = f"{PROPOSE}?revise={claim['id']}"
    assert url in theo.browser().get(KNOWLEDGE).text
    assert team.mina.browser().get(url).status_code == 403
    assert "<ins>Fridays</ins>" in theo.browser().post(url, {"statement": "Parcels ship on Fridays"}).text
    theo.browser().post(url, {"statement": "Parcels ship on Fridays", "do": "propose"})
    assert Claim.objects.get(predecessor__digest=claim["id"]).limitations == REQUIRED["limitations"]


def test_a_waiting_version_that_was_replaced_is_not_offered_for_revision(team, theo):
    first = theo.propose("Parcels ship on Mondays")
    second = theo.propose("Parcels ship on Fridays", supersedes=first["id"])
    listed = "".join(
        theo.browser().get(KNOWLEDGE, {"state": state}).text for state in ("retired", "proposed")
    )
    assert (f"/claims/{first['id']}" in listed, f"revise={second['id']}" in listed) == (True, True)
    assert f"revise={first['id']}" not in listed
    assert "Revise" not in theo.browser().get(f"/claims/{first['id']}").text


def test_a_number_of_days_is_never_dropped(team, theo):
    data = {"statement": "Parcels ship on Mondays", "freshness_days": "30", "do": "propose", **REQUIRED}
    assert "does not go with" in theo.browser().post(PROPOSE, data | {"freshness_mode": "event"}).text
    theo.browser().post(PROPOSE, data | {"freshness_mode": "unknown"})
    assert list(Claim.objects.values_list("freshness_mode", "freshness_days")) == [("time", 30)]


def test_the_playground_shows_the_resolvers_exact_output_and_a_curl_line_for_it(team):
    team.approved(REFUNDS, title="Refunds")
    indexing.index_all()
    message = "When's my refund going to reach my card? $(date)"
    result = team.mina.browser().post(PLAYGROUND, {"body": message, "agent": "reader"}).context["result"]
    assert result["output"] == team.reader.resolve(message).text != ""
    assert json.loads(shlex.split(result["curl"])[-1]) == {"body": message}


def test_trying_a_ticket_says_why_an_article_is_withheld_and_leaves_no_trace(team):
    claim = team.approved(REFUNDS, title="Refunds")
    team.critic.endorse(claim, "contradict")
    indexing.index_all()
    events = Event.objects.count()
    page = team.mina.browser().post(PLAYGROUND, {"body": "When does my refund reach my card?"}).text
    assert "The best article is disputed" in page
    assert (Tally.objects.count(), Event.objects.count(), team.row(claim).withheld_at) == (0, events, None)


def test_only_a_reviewer_is_briefed_as_an_agent(team, theo):
    team.scout.propose("My parcel notes are in drawer nine", audience="agent")
    url, task = f"{PLAYGROUND}/briefing", {"task": "parcel notes", "agent": "scout"}
    assert "drawer nine" in team.mina.browser().post(url, task).text
    assert "drawer nine" not in team.mina.browser().post(url, task | {"agent": ""}).text
    assert team.mina.browser().post(url, task | {"agent": "outsider"}).status_code == 422
    refused = theo.browser().post(url, task)
    assert refused.status_code == 422 and "drawer nine" not in refused.text


@pytest.mark.parametrize("few", [0, 100])
@pytest.mark.parametrize("typed", ["javascript github", "JavaScript GitHub", "Java-Script", "script", "the"])
def test_a_word_is_found_however_its_capitals_were_typed(team, monkeypatch, few, typed):
    monkeypatch.setattr("governance.db.filtering.FEW", few)
    team.approved("Vans are blue.")
    claim = team.approved("The widget needs JavaScript from github.")
    assert found(team.mina, q=typed) == [claim["statement"]]


def test_a_claim_that_waits_to_be_indexed_is_found_by_its_headline(team):
    for text in (REFUNDS, "Vans are blue."):
        proposal = Proposal.parse({"scope": "support", "statement": text, **REQUIRED})
        proposals.propose(proposal, by=team.scout.caller, matches=None)
    assert (indexing.backlog(), found(team.mina, q="refunds")) == (2, [REFUNDS])


@pytest.mark.parametrize(
    ("q", "holding", "other"),
    [
        ("contract", "Contracts last a year", "This contradicts the list"),
        ("contradiction", "This contradicts the list", "Contracts last a year"),
        ("categoria", "Cada categoría tiene un precio", "A catego is a typing slip"),
        ("Rechnungen", "Die Rechnung kommt per Post", "Ein Rechnerraum ist kalt"),
    ],
)
def test_search_finds_a_words_forms_but_not_words_that_only_start_alike(team, q, holding, other):
    team.scout.propose(holding)
    team.scout.propose(other)
    assert found(team.mina, q=q) == [holding]


def test_an_admin_finds_import_in_the_sidebar(team):
    link = 'class="nav-link" href="/s/support/imports"'
    assert link in team.ada.browser().get(KNOWLEDGE).text
    assert link not in team.mina.browser().get(KNOWLEDGE).text
