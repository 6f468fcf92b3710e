import pytest

from governance.models import Claim
from tests.cast import ok, refused


def short(made):
    return {"id": made["id"][:12]}


def test_a_short_id_works_in_an_address(team):
    claim, episode = team.scout.propose("Tea is at four."), team.scout.observe("The kettle boiled.")
    asked = ok(team.mina.post(f"/claims/{short(claim)['id']}/comments", {"text": "Every day?"}))
    assert asked["claim_id"] == team.mina.approve(short(claim))["id"] == claim["id"]
    assert team.reader.read(short(claim))["id"] == claim["id"]
    assert team.mina.browser().get(f"/claims/{short(claim)['id']}").status_code == 200
    assert ok(team.scout.get(f"/episodes/{short(episode)['id']}")) == episode


def test_a_short_id_finds_a_batch(team):
    batch = ok(team.reader.post("/resolutions", {"scope": "support", "requests": [{"body": "Tea?"}]}))
    assert ok(team.reader.get(f"/resolutions/{short(batch)['id']}"))["id"] == batch["id"]


@pytest.mark.parametrize("field", ["related", "depends_on", "conflicts_with", "supersedes", "episodes"])
def test_a_proposal_is_the_same_claim_with_short_ids_as_with_whole_ones(team, field):
    named = team.scout.observe("It rang.") if field == "episodes" else team.approved("Tea is at four.")
    both = [named["id"][:12], named["id"]]
    given, whole = both if field == "supersedes" else (both, both[1:])
    claim = team.scout.propose("The bell rings at five.", **{field: given})
    assert claim[field] == whole
    assert ok(team.scout.try_propose("The bell rings at five.", **{field: whole}), 200)["id"] == claim["id"]


def test_objections_and_corrections_store_whole_ids(team):
    claim, rival = team.approved("Tea is at four."), team.approved("The bell rings at five.")
    team.critic.endorse(short(claim), "contradict", rival=short(rival)["id"])
    assert team.mina.history(claim)[-1]["other"] == rival["id"]
    corrected = team.mina.correct(short(claim), depends_on=[short(rival)["id"]])
    assert team.row(corrected).depends_on == [rival["id"]]


def test_a_decision_by_short_ids_still_checks_what_was_seen(team):
    live, waiting = team.approved("Tea is at four."), team.scribe.propose("Tea is at five.")
    team.critic.endorse(live, "contradict")
    refused(team.mina.try_review(short(live), "revoke", seen=live["etag"]), 409, "conflict")
    refused(team.mina.try_correct(short(live), title="Tea", seen=live["etag"]), 409, "conflict")
    other = {"other": short(live)["id"]}
    refused(
        team.mina.try_review(short(waiting), "replace", **other, other_seen=live["etag"]), 409, "conflict"
    )
    team.mina.correct(short(live), statement="Tea is at five now.", merges=short(waiting)["id"])
    assert team.mina.read(waiting)["state"] != "proposed"


def test_only_what_the_caller_may_read_is_matched(team):
    claim, hidden = team.approved("Tea is at four."), team.scribe.propose("The bell rings at five.")
    refused(team.reader.get(f"/claims/{short(hidden)['id']}"), 404, "not_found")
    refused(team.reader.get(f"/claims/{claim['id'][:11]}"), 404, "not_found")
    refused(team.scout.try_propose("Cake is at six.", related=[short(hidden)["id"]]), 422, "scope_error")

    Claim.objects.filter(digest=hidden["id"]).update(digest=claim["id"][:12] + hidden["id"][12:])
    assert team.reader.read(short(claim))["id"] == claim["id"]
    both = refused(team.mina.get(f"/claims/{short(claim)['id']}"), 422, "validation_error")
    assert "in full" in both["detail"]
    Claim.objects.filter(statement=hidden["statement"]).update(digest=hidden["id"])
