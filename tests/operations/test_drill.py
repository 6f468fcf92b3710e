"""Short drills, and proof that each of the drill's checks can fail."""

import pytest

from benchmarks.drill import checks, stores
from benchmarks.drill.ledger import MARK, Ledger, Proposed, Served, Stored, StoredEvent, Write
from benchmarks.drill.run import drill
from deploy import topology
from retrieval.index import chroma, indexing, state
from retrieval.models import Passage
from tests.programs import program

CLAIM = Proposed("Some text", "north", "billing", "scout", private=False, sensitive=False)
QUOTE = Served("c", True, "helper", "north", "billing", asked_at=20, answered_at=21)


def test_one_machine_survives_being_killed():
    with topology.one_machine() as running:
        outcome = drill(running, kills=2, seed=1)
    assert not any(outcome.faults.values()), outcome


def test_several_machines_survive_being_killed():
    program("initdb", "postgresql")
    program("redis-server", "redis-server")
    with topology.several_machines(workers=1) as running:
        outcome = drill(running, kills=5, seed=1)
    assert not any(outcome.faults.values()), outcome


def records(claim=CLAIM, served=QUOTE):
    """One claim, approved at time 10 and then served."""
    ledger = Ledger(
        {claim.statement: claim}, {"c": claim}, [Write("c", "approved", "fine", 11)], served=[served]
    )
    events = [StoredEvent("c", "proposed", "", 1), StoredEvent("c", "approved", "fine", 10)]
    return ledger, Stored({"c": claim.statement}, events, [], 1, [])


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        (checks.lost_or_doubled, lambda ledger, stored: stored.statements.clear()),
        (checks.lost_or_doubled, lambda ledger, stored: stored.statements.update(d=CLAIM.statement)),
        (checks.lost_or_doubled, lambda ledger, stored: stored.events.pop()),
        (checks.lost_or_doubled, lambda ledger, stored: stored.events.append(stored.events[1])),
        (checks.lost_or_doubled, lambda ledger, stored: ledger.batches.append((None, "", "b"))),
        (
            checks.decided_twice,
            lambda ledger, stored: stored.events.append(StoredEvent("c", "rejected", "no", 12)),
        ),
        (
            checks.decided_twice,
            lambda ledger, stored: ledger.writes.append(Write("c", "approved", "again", 12)),
        ),
        (checks.wrongly_served, lambda ledger, stored: stored.events.pop()),
        (checks.wrongly_served, lambda ledger, stored: ledger.writes.append(Write("c", "revoked", "no", 19))),
    ],
)
def test_damage_is_found(check, damage):
    ledger, stored = records()
    assert not list(check(ledger, stored))
    damage(ledger, stored)
    assert list(check(ledger, stored))


@pytest.mark.parametrize(
    ("claim", "served"),
    [
        (CLAIM, QUOTE._replace(space="south")),
        (CLAIM, QUOTE._replace(segment="")),
        (CLAIM, QUOTE._replace(quoted=False, asked_at=8, answered_at=9)),
        (CLAIM._replace(private=True), QUOTE._replace(quoted=False)),
        (CLAIM._replace(sensitive=True), QUOTE),
    ],
)
def test_a_claim_served_to_the_wrong_caller_is_found(claim, served):
    assert list(checks.wrongly_served(*records(claim, served)))


def test_crashes_leaks_and_idleness_are_found():
    assert list(checks.crashes(Ledger(statuses=[200, 503, 500]))) == ["1 replies had status 500"]
    assert len(list(checks.leaks({"web": f"{MARK}abc", "beat": "kbp_abc", "worker": "{}"}))) == 2
    assert list(checks.idleness(Ledger()))
    assert len(list(checks.unfindable(Ledger(found_at_once={"a": True, "b": False})))) == 1


def test_a_wrong_or_missing_vector_is_found(team):
    team.scout.propose("Refunds take five days.")
    team.scout.propose("The office closes at six.")
    indexing.index_all()
    assert not list(stores.index_faults())
    first, second = Passage.objects.all()
    collection = chroma.Collection(state.usable().generation, first.claim.space_id)
    collection.put([first.vector_id], collection.read([second.vector_id])[second.vector_id][None])
    assert "1 vectors are missing or wrong in Chroma" in stores.index_faults()
    Passage.objects.filter(id=first.id).delete()
    assert "a claim lacks a passage" in stores.index_faults()
