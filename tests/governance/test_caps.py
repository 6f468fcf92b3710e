"""Nothing that an agent stores is without a bound."""

import pytest

from governance.actions import invalidations
from governance.models import ArtifactChange, Event
from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS, SOURCE

LONG = "word " * 12_000


def test_private_notes_are_capped_and_can_still_be_revised_repeated_and_retired(team):
    team.set_policy(max_notes_per_agent=2)
    first = team.scout.propose(DEPLOYS, audience="agent")
    second = team.scout.propose(PARKING, audience="session", session="s1", scope="support/eu")
    assert (
        "2 private notes"
        in refused(team.scout.try_propose(PRINTER, audience="agent"), 429, "rate_limited")["detail"]
    )
    ok(team.scout.try_propose(DEPLOYS, audience="agent"), 200)
    team.scout.propose("Deploys moved to Friday.", audience="agent", supersedes=first["id"])
    assert team.scout.propose(REFUNDS) and team.scribe.propose(PRINTER, audience="agent")
    team.scout.retire(second)
    assert team.scout.propose(PRINTER, audience="agent")["state"] == "provisional"


@pytest.mark.parametrize("kind", ["claim", "episode", "answer", "endorsement", "report"])
def test_an_agent_stores_only_so_much_a_day(team, later, kind):
    team.set_policy(max_daily_mib_per_agent=1)
    path = f"/claims/{team.approved(REFUNDS)['id']}"

    def write(member, number):
        return {
            "claim": lambda: member.try_propose(f"Van {number} is blue.", provenance=LONG),
            "episode": lambda: member.post(
                "/episodes", {"scope": "support", "kind": "outcome", "content": LONG}
            ),
            "answer": lambda: member.post(f"{path}/comments", {"text": LONG}),
            "endorsement": lambda: member.post(
                f"{path}/endorsements", {"verdict": "withdraw", "basis": LONG}
            ),
            "report": lambda: member.post(
                "/invalidations", {"scope": "support", "uris": [f"file:{n}/{'a/' * 1500}" for n in range(20)]}
            ),
        }[kind]()

    for number in range(17):
        ok(write(team.scout, number))
    events = Event.objects.count()
    refusal = write(team.scout, 17)
    assert (
        "1 MiB a day" in refused(refusal, 429, "rate_limited")["detail"] and Event.objects.count() == events
    )
    ok(write(team.mina, 18))
    later(seconds=int(refusal["Retry-After"]))
    ok(write(team.scout, 19))


def test_a_reported_uri_is_short_and_the_oldest_uncited_ones_are_forgotten(team, monkeypatch):
    too_long = team.scout.post("/invalidations", {"scope": "support", "uri": f"file:{'a' * 4096}"})
    assert "4 KiB" in refused(too_long, 413, "too_large")["detail"]
    monkeypatch.setattr(invalidations, "NEWEST_URIS_KEPT", 2)
    claim = team.approved(REFUNDS, refs=[SOURCE])
    team.scribe.report_change("file:theirs")
    for uri in (SOURCE, "file:a", "file:b", "file:c"):
        team.scout.report_change(uri)
    assert set(ArtifactChange.objects.values_list("uri", flat=True)) == {
        SOURCE,
        "file:theirs",
        "file:b",
        "file:c",
    }
    assert team.reader.read(claim)["suspect"]
