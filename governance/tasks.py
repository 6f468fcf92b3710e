from celery import shared_task

from governance.actions import redactions, reports, upkeep


@shared_task
def sweep_staleness() -> None:
    upkeep.record_state_changes()


@shared_task
def recompute_staleness() -> None:
    """Actions keep these figures right as they go; this puts right what an upgrade's new rules changed."""
    upkeep.owe_recomputation()
    upkeep.recompute_owed()


@shared_task
def recompute_owed() -> None:
    upkeep.recompute_owed()


@shared_task
def record_figures() -> None:
    reports.record_figures()


@shared_task
def check_histories() -> None:
    reports.check_histories()


@shared_task
def finish_erasures() -> None:
    redactions.finish_erasures()
