"""The policy and protected topics screens."""

import re

import pytest

from governance.models import PolicyVersion
from tests.cast import Member, ok

POLICY, TOPICS = "/s/support/policy", "/s/support/topics"


def as_drawn(client, url=POLICY):
    form = client.get(url).context["form"]
    return {field.name: field.value() for field in form} | {"version": form.book.version}


def save(client, url, data):
    preview = client.post(url, data)
    saved = client.post(url, data | {"seen": preview.context["preview"].seen})
    assert saved.status_code == 302


def effective(team, scope="support"):
    return ok(team.ada.get(f"/policy?scope={scope}"))


def test_tightening_says_what_goes_to_review_and_saves_only_when_confirmed(auto):
    claims = [auto.scout.propose(text) for text in ("Parcels ship on Mondays", "The lift is out of order")]
    ada = auto.ada.browser()
    data = as_drawn(ada) | {"mode": "review"}
    assert "2 live claims go to review" in ada.post(POLICY, data).text
    assert effective(auto)["mode"] == "auto"
    save(ada, POLICY, data)
    assert [auto.scout.read(claim)["state"] for claim in claims] == ["proposed", "proposed"]


def test_a_change_made_after_the_preview_is_previewed_again(team):
    ada = team.ada.browser()
    seen = ada.post(POLICY, as_drawn(ada) | {"k": 5}).context["preview"].seen
    again = ada.post(POLICY, as_drawn(ada) | {"k": 6, "seen": seen})
    assert again.context["preview"].differences == [("Articles compared", "4", "6")]
    assert not PolicyVersion.objects.exists()


def test_a_form_drawn_earlier_does_not_undo_a_colleagues_save(team):
    ada = team.ada.browser()
    data = as_drawn(ada) | {"min_score": "0"}
    team.set_policy(required_approvals=2)
    save(ada, POLICY, data)
    assert (effective(team)["min_score"], effective(team)["required_approvals"]) == (0, 2)


def test_a_segment_sets_only_what_changed_and_can_inherit_again(auto):
    ada, url = auto.ada.browser(), f"{POLICY}?segment=billing"
    save(ada, url, as_drawn(ada, url) | {"required_approvals": 2})
    assert PolicyVersion.objects.get(segment="billing").values == {"required_approvals": 2}
    sources = {
        row.field.name: row.source for _, rows in ada.get(url).context["form"].groups() for row in rows
    }
    assert (sources["required_approvals"], sources["mode"], sources["k"]) == (
        "Set for this segment",
        "Set for the space",
        "Default",
    )
    save(ada, url, as_drawn(ada, url) | {"reset": "required_approvals"})
    assert effective(auto, "support/billing")["required_approvals"] == 1


def test_a_shorter_horizon_counts_the_claims_that_fall_due(team, later):
    team.approved("Parcels ship on Mondays")
    later(days=20)
    team.approved("The lift is out of order")
    ada = team.ada.browser()
    assert (
        "1 approved claim</b> will be overdue"
        in ada.post(POLICY, as_drawn(ada) | {"staleness_days": 10}).text
    )


def test_a_bad_value_is_named_and_the_rest_is_kept(team):
    ada = team.ada.browser()
    reply = ada.post(POLICY, as_drawn(ada) | {"min_score": "2", "k": 7})
    assert (reply.status_code, list(reply.context["form"].errors)) == (422, ["min_score"])
    assert 'name="k" value="7"' in reply.text


def test_only_an_admin_previews_or_saves(team):
    mina = team.mina.browser()
    assert mina.post(POLICY, as_drawn(mina) | {"k": 5}).status_code == 403
    assert mina.post(TOPICS, {"do": "add", "name": "refunds"}).status_code == 403


def test_versions_say_who_changed_what(team):
    team.set_policy(k=6)
    team.set_policy("support/billing", k=8)
    versions = team.mina.browser().get(f"{POLICY}/versions").context["versions"]
    assert [(version.author.name, changes) for version, changes in versions] == [
        ("ada", [("Articles compared", "6", "8")]),
        ("ada", [("Articles compared", "4", "6")]),
    ]


def test_a_sample_claim_is_judged_and_not_stored(auto):
    rita = Member("rita", "person", "reader").browser()

    def tried(text):
        return rita.post(f"{POLICY}/try", {"statement": text, "epistemic_status": "observed"}).text

    assert "protected topic security" in tried("Rotate credentials weekly")
    assert "go live at once" in tried("Parcels ship on Mondays")
    assert ok(auto.ada.get("/claims?scope=support"))["items"] == []


def test_a_topic_is_added_edited_and_removed_without_touching_the_others(team):
    ada = team.ada.browser()

    def triggers():
        return {topic["name"]: topic["triggers"] for topic in effective(team)["protected_topics"]}

    before = triggers()
    save(ada, TOPICS, {"do": "add", "name": " Refunds", "triggers": "money back,\r\nChargeback"})
    assert triggers() == before | {"refunds": ["money back", "chargeback"]}
    assert "protected already" in ada.post(TOPICS, {"do": "add", "name": "refunds"}).text
    save(ada, TOPICS, {"do": "edit", "name": "refunds", "triggers": ""})
    assert triggers() == before | {"refunds": []}
    save(ada, TOPICS, {"previewed": "remove", "name": "refunds"})
    assert triggers() == before


def test_a_topic_shows_what_waits_and_what_is_live(team):
    team.approved("Rotate credentials weekly")
    team.scout.propose("The firewall closes port 23")
    team.scout.propose("Parcels ship on Mondays")
    page = team.mina.browser().get(TOPICS).text
    assert re.findall(r">(\d+ (?:waiting|live))</a>", page) == ["1 waiting", "1 live"]
    assert "The firewall closes" in page and "Parcels" not in page


def test_the_preview_counts_the_space_wide_claims_that_a_segment_in_review_mode_loses(auto):
    auto.scout.propose("Parcels ship on Mondays")
    auto.scout.propose("The lift is out of order", audience="agent")
    auto.approved("Vans are blue")
    ada, url = auto.ada.browser(), f"{POLICY}?segment=eu"
    preview = ada.post(url, as_drawn(ada, url) | {"mode": "review"}).text
    assert "1 space-wide provisional claim</b> will no longer be briefed" in preview
    assert "No live claim goes" not in preview


def test_a_segment_can_be_pinned_to_what_it_inherits(auto):
    ada, url = auto.ada.browser(), f"{POLICY}?segment=eu"
    save(ada, url, as_drawn(ada, url) | {"pin": "required_approvals"})
    auto.set_policy(required_approvals=2)
    assert effective(auto, "support/eu")["required_approvals"] == 1


@pytest.mark.parametrize("screen", [TOPICS, POLICY])
def test_a_segment_that_had_a_topic_can_be_reset_whole(auto, screen):
    auto.set_policy("support/eu", protected_topics=["vat"])
    ada, url = auto.ada.browser(), f"{POLICY}?segment=eu"
    if screen == TOPICS:
        save(ada, TOPICS, {"do": "remove", "name": "vat", "segment": "eu"})
    else:
        save(ada, url, as_drawn(ada, url) | {"reset": "protected_topics"})
    assert ada.get(POLICY).context["own_policies"] == []
    assert "Set for this segment" not in ada.get(url).text


def test_one_topic_in_two_segments_is_counted_for_each(auto):
    for segment in ("eu", "us"):
        auto.set_policy(f"support/{segment}", protected_topics=["tax"])
    auto.scout.propose("Tax is included", scope="support/eu")
    entries = auto.ada.browser().get(TOPICS).context["entries"]
    assert {entry.segment: entry.holds.waiting for entry in entries if entry.segment} == {"eu": 1, "us": 0}
