"""Counting and verifying whole spaces, which workers do so that pages need not."""

from datetime import timedelta
from itertools import islice

from django.utils import timezone

from governance.db.writing import writing
from governance.models import DailyFigures, HistoryCheck, Space
from governance.queries import figures, verification
from governance.rules.access import Caller

RECOUNT_AFTER = timedelta(hours=1)
RECHECK_AFTER = timedelta(days=1)
CHECK_LEASE = timedelta(minutes=15)
MAX_FAULTS_KEPT = 20


def record_figures() -> None:
    now = timezone.now()
    for space in Space.objects.all():
        today = DailyFigures.objects.filter(space=space, day=now.date())
        if today.filter(head_number=space.head_number, counted_at__gt=now - RECOUNT_AFTER).exists():
            continue
        counted = {"counted_at": now, "head_number": space.head_number, **figures.count(space.id, now)}
        with writing():
            DailyFigures.objects.update_or_create(space=space, day=now.date(), defaults=counted)


def ask_for_history_check(space: str, *, by: Caller) -> None:
    space_id = by.membership(space, "reviewer").space_id
    with writing():
        HistoryCheck.objects.update_or_create(space_id=space_id, defaults={"wanted": True})


def check_histories() -> None:
    """Verifies each space that somebody asked about, or that has gone a day unchecked."""
    settled = HistoryCheck.objects.filter(wanted=False, checked_at__gt=timezone.now() - RECHECK_AFTER)
    for space in Space.objects.exclude(id__in=settled.values("space_id")):
        check = HistoryCheck.objects.filter(space=space)
        with writing():
            HistoryCheck.objects.get_or_create(space=space)
            free = check.exclude(leased_until__gt=timezone.now())
            if not free.update(wanted=True, leased_until=timezone.now() + CHECK_LEASE):
                continue
        faults = list(islice(verification.faults(space.id), MAX_FAULTS_KEPT))
        with writing():
            check.update(
                wanted=False,
                leased_until=None,
                checked_at=timezone.now(),
                events=space.head_number,
                faults=faults,
            )
