"""The event log is append-only, and `kbportal verify` finds each kind of tampering."""

from io import StringIO

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection, transaction

from governance.models import Event
from kbportal.management.commands.verify import Command
from tests.conftest import DROP_TRIGGERS
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS, SOURCE, redact

EVENT = "UPDATE governance_event SET"
LAST = "(SELECT MAX(id) FROM governance_event)"
CLAIM = "UPDATE governance_claim SET"
ENDORSEMENT = "UPDATE governance_endorsement SET"
LONG_AGO = "'2020-01-01 00:00:00'"
# Each with the words that its fault is reported in.
TAMPERINGS = {
    f"{EVENT} action = 'approved' WHERE action = 'rejected'": "was edited or moved",
    f"{EVENT} actor_id = subject_id WHERE action = 'approved'": "was edited or moved",
    f"{EVENT} at = '2020-01-01 00:00:00' WHERE action = 'approved'": "was edited or moved",
    f"{EVENT} via = 'web' WHERE action = 'approved'": "was edited or moved",
    f"{EVENT} number = 1000 + number WHERE number IN (3, 4); {EVENT} number = 1007 - number WHERE number > 1000": (
        "Event 3 was edited or moved"
    ),
    "DELETE FROM governance_event WHERE action = 'contradicted'": "are missing",
    f"DELETE FROM governance_event WHERE id = {LAST}": "not at the recorded end",
    "UPDATE governance_space SET head_number = head_number - 1": "lies past the recorded end",
    "UPDATE governance_note SET text = 'Looks fine' WHERE text = 'Not so'": "The text of event",
    "UPDATE governance_note SET text = '' WHERE text = 'Not so'": "removed without a redaction",
    "UPDATE governance_episode SET content = 'Something else'": "Episode",
    "UPDATE governance_policyversion SET \"values\" = '{}'": "A policy version",
    f"{CLAIM} statement = statement || ' Or never.' WHERE approved": "was edited",
    f"{CLAIM} audience = 'owner' WHERE approved": "was edited",
    f"{CLAIM} segment = 'eu' WHERE approved": "was edited",
    f"{CLAIM} refs = '[]' WHERE approved": "was edited",
    f"{CLAIM} author_id = decided_by_id WHERE approved": "was edited",
    f"{CLAIM} approved = TRUE WHERE status = 'rejected'": "does not stand as its history left it",
    f"{CLAIM} statement = '', redacted = TRUE WHERE approved": "was edited",
    f"{CLAIM} title = 'Back again' WHERE redacted": "has text although it was redacted",
    f"{CLAIM} observed_at = {LONG_AGO} WHERE approved": "(observed_at)",
    f"{CLAIM} last_reviewed = {LONG_AGO} WHERE approved": "(last_reviewed)",
    f"{CLAIM} last_reviewed = {LONG_AGO} WHERE NOT approved": "(last_reviewed)",
    f"{CLAIM} expires_at = {LONG_AGO} WHERE approved": "(expires_at)",
    f"{CLAIM} kept_internal = NOT kept_internal WHERE approved": "(kept_internal)",
    f"{CLAIM} marks = '[]' WHERE status = 'rejected'": "(marks)",
    f"{ENDORSEMENT} method = 'Asked around'": "has an endorsement that was edited",
    f"{ENDORSEMENT} refs = '[]'": "has an endorsement that was edited",
    f"{ENDORSEMENT} episodes = '[]'": "has an endorsement that was edited",
    f"{ENDORSEMENT} closed_how = ''": "(open_endorsements)",
    f"{ENDORSEMENT} closed_how = 'upheld'": "(open_endorsements)",
    f"{ENDORSEMENT} is_objection = FALSE": "has an endorsement that was edited",
    f"{ENDORSEMENT} overruled = TRUE": "has an endorsement that was edited",
    f"{ENDORSEMENT} basis = 'Fine by me'": "has an endorsement that was edited",
    f"{ENDORSEMENT} actor_id = NULL": "has an endorsement that was edited",
    f"{ENDORSEMENT} at = {LONG_AGO}": "has an endorsement that was edited",
    "DELETE FROM governance_endorsement WHERE is_objection": "has an endorsement that was edited",
    "DELETE FROM governance_approval": "has an approval that was added or removed",
}


def verify():
    """The command's report, and whether it passed."""
    report = StringIO()
    try:
        Command(stdout=report).handle()
    except CommandError:
        return False, report.getvalue()
    return True, report.getvalue()


@pytest.fixture
def eventful(team):
    team.set_policy(k=5)
    episode = team.scribe.observe("Saw it")
    redact(team.ada, team.scribe.endorse(team.approved(f"{PRINTER}\u202e"), "corroborate", method="Tried it"))
    team.mina.review(team.scout.propose(f"{PARKING}\u202e"), "reject")
    claim = team.critic.endorse(team.approved(REFUNDS, refs=[SOURCE]), "contradict", "Not so")
    team.mina.review(claim, "uphold")
    team.scribe.endorse(claim, "corroborate", method="Tried it", refs=[SOURCE], episodes=[episode["id"]])
    team.mina.review(claim, "unpublish")
    return team


def test_the_database_refuses_to_change_or_remove_an_event(team):
    count = Event.objects.count()
    for statement in (f"{EVENT} via = 'web'", "DELETE FROM governance_event"):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            connection.cursor().execute(statement)
    assert Event.objects.exclude(via="web").count() == count > 0


def test_each_change_is_one_event_and_a_refusal_is_none(team):
    claim = team.approved(REFUNDS, refs=[SOURCE])
    for change in (
        lambda: team.scout.observe("Saw it"),
        lambda: team.scout.propose(DEPLOYS),
        lambda: team.scribe.endorse(claim, "corroborate"),
        lambda: team.scribe.report_change(SOURCE),
        lambda: team.scout.retire(claim),
        lambda: team.set_policy(k=3),
        lambda: team.mina.review(claim, "revoke"),
    ):
        before = Event.objects.count()
        change()
        assert team.scribe.try_review(claim, "approve").status_code == 403
        assert Event.objects.count() == before + 1


def test_events_hold_no_text(eventful):
    stored = str(list(Event.objects.values()))
    assert not [text for text in (REFUNDS, SOURCE, "Not so", "Saw it") if text in stored]


def test_verify_finds_each_kind_of_tampering(eventful):
    assert verify()[0]
    for statements, words in TAMPERINGS.items():
        with transaction.atomic(), connection.cursor() as cursor:
            connection.check_constraints()
            for statement in (*DROP_TRIGGERS[connection.vendor], *statements.split("; ")):
                cursor.execute(statement)
            passed, report = verify()
            transaction.set_rollback(True)
        assert not passed and words in report, (statements, report)


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (f"{CLAIM} status = 'accepted', live = TRUE WHERE NOT approved", "status"),
        (f"{CLAIM} approved = TRUE WHERE NOT approved", "approved"),
        (f"{CLAIM} observed_at = {LONG_AGO} WHERE NOT approved", "observed_at"),
        (f"{CLAIM} last_reviewed = {LONG_AGO} WHERE approved", "last_reviewed"),
        (f"{CLAIM} expires_at = '2999-01-01 00:00:00' WHERE approved", "expires_at"),
        (f"{CLAIM} kept_internal = TRUE WHERE approved", "kept_internal"),
        (f'{CLAIM} marks = \'[{{"field": "title"}}]\' WHERE NOT approved', "marks"),
        (f"{ENDORSEMENT} closed_how = 'upheld' WHERE is_objection", "open_endorsements"),
        (f"{ENDORSEMENT} closed_how = '', closed_at = NULL WHERE NOT is_objection", "open_endorsements"),
    ],
)
def test_no_later_event_vouches_for_an_edit_by_hand(team, edit, field):
    waiting, live = team.scout.propose("Vans are blue."), team.approved(REFUNDS)
    team.scribe.endorse(live, "corroborate")
    team.scribe.endorse(live, "withdraw")
    team.critic.endorse(live, "contradict")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(edit)
        for claim in (waiting, live):
            team.mina.post(f"/claims/{claim['id']}/comments", {"text": "Since when?"})
            for verdict in ("approve", "uphold", "reconfirm", "revoke"):
                team.mina.try_review(claim, verdict)
        passed, report = verify()
        transaction.set_rollback(True)
    assert not passed and field in report


def test_publishing_a_later_version_ends_an_unpublish_without_a_fault(team):
    first = team.mina.review(team.approved(REFUNDS), "unpublish")
    team.mina.review(team.mina.correct(first, statement=DEPLOYS), "publish")
    assert not team.row(first).kept_internal and verify()[0]
    redact(team.ada, first)
    assert verify()[0]
