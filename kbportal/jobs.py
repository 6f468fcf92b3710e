"""Every kind of background work. Those without a period run when an action queues them."""

from datetime import timedelta

from governance.actions import mail, redactions, reports, upkeep, uploads
from governance.actions.derived import RECOMPUTE_JOB
from governance.db.erasing import flush_deleted_text
from governance.models import HistoryCheck
from kbportal.importing.uploads import run_uploads
from kbportal.mail.delivery import send_mail
from kbportal.runner import Kind
from retrieval.index import generations, indexing
from retrieval.resolver import batches

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

KINDS = {
    "index": Kind(indexing.index_all, timedelta(seconds=1)),
    "check_index": Kind(generations.audit, MINUTE),
    batches.JOB: Kind(batches.answer_waiting),
    "forget_batches": Kind(batches.forget_old, HOUR),
    uploads.JOB: Kind(run_uploads),
    "forget_uploads": Kind(uploads.forget_old, HOUR),
    mail.JOB: Kind(send_mail, MINUTE),
    "state_changes": Kind(upkeep.record_state_changes, MINUTE),
    RECOMPUTE_JOB: Kind(upkeep.recompute),
    "recompute_all": Kind(upkeep.queue_recomputation, DAY),
    "figures": Kind(reports.record_figures, MINUTE),
    HistoryCheck.JOB: Kind(reports.check_history),
    "check_histories": Kind(reports.queue_history_checks, HOUR),
    "erase": Kind(redactions.finish_erasures, MINUTE),
    "flush_deleted_text": Kind(flush_deleted_text, MINUTE),
}
