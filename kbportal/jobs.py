"""Every kind of background work. Those without a period run when an action queues them."""

from datetime import timedelta

from governance.actions import (
    access_log,
    deliveries,
    erasures,
    expiry,
    mail,
    reports,
    servings,
    upgrades,
    upkeep,
    uploads,
)
from governance.actions.derived import RECOMPUTE_JOB
from governance.db.erasing import flush_deleted_text
from governance.models import HistoryCheck
from kbportal.importing.uploads import run_uploads
from kbportal.mail.delivery import send_mail
from kbportal.runner import Kind
from kbportal.webhooks.sending import send_webhooks
from retrieval.index import checks, indexing, state
from retrieval.resolver import batches
from retrieval.teaching import examples, questions

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

KINDS = {
    state.JOB: Kind(indexing.index_space),
    checks.QUICK_CHECK_JOB: Kind(checks.quick_check, MINUTE),
    checks.FULL_CHECK_JOB: Kind(checks.full_check, DAY),
    batches.JOB: Kind(batches.answer_waiting),
    "forget_batches": Kind(batches.forget_old, HOUR),
    uploads.JOB: Kind(run_uploads),
    "forget_servings": Kind(servings.forget_old, HOUR),
    "forget_questions": Kind(questions.forget_expired, MINUTE),
    "erase_questions": Kind(questions.erase_from_disk, questions.ERASE_EVERY),
    "score_examples": Kind(examples.score_again, MINUTE),
    "forget_log_ins": Kind(access_log.forget_old, HOUR),
    "forget_uploads": Kind(uploads.forget_old, HOUR),
    mail.JOB: Kind(send_mail, MINUTE),
    deliveries.JOB: Kind(send_webhooks, MINUTE),
    "expiry": Kind(expiry.retire_expired, MINUTE),
    "state_changes": Kind(upkeep.record_state_changes, MINUTE),
    RECOMPUTE_JOB: Kind(upkeep.recompute),
    "recompute_all": Kind(upkeep.queue_recomputation, DAY),
    upgrades.JOB: Kind(upgrades.check_stored_claims),
    "figures": Kind(reports.record_figures, MINUTE),
    HistoryCheck.JOB: Kind(reports.check_history),
    "check_histories": Kind(reports.queue_history_checks, HOUR),
    **{kind: Kind(work) for kind, work in erasures.WORK.items()},
    "flush_deleted_text": Kind(flush_deleted_text, MINUTE),
}
