"""The Celery app. A message only wakes a worker: the work itself is rows in SQL, which the schedule sweeps."""

from celery import Celery
from django.conf import settings

MINUTE, HOUR, DAY = 60, 3600, 86_400
SECONDS_BETWEEN = {
    "retrieval.tasks.index_owed": 1,
    "retrieval.tasks.answer_batches": 5,
    "retrieval.tasks.audit_index": MINUTE,
    "retrieval.tasks.forget_old_batches": HOUR,
    "kbportal.mail.tasks.send_mail": 5,
    "kbportal.importing.uploads.run_owed": 5,
    "kbportal.importing.uploads.forget_old": HOUR,
    "governance.tasks.recompute_owed": 5,
    "governance.tasks.record_figures": MINUTE,
    "governance.tasks.check_histories": MINUTE,
    "governance.tasks.finish_erasures": MINUTE,
    "governance.tasks.sweep_staleness": MINUTE,
    "governance.tasks.recompute_staleness": DAY,
}

app = Celery(
    "kbportal",
    # The fixup for Django would put the current folder on the import path, and reconnect for every task.
    fixups=[],
    include=["governance.tasks", "retrieval.tasks", "kbportal.importing.uploads", "kbportal.mail.tasks"],
)
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost/",
    broker_transport_options=(
        {"socket_timeout": 5, "socket_connect_timeout": 2}
        if settings.REDIS_URL
        else {"polling_interval": 0.05}
    ),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 10)}}
        for task, seconds in SECONDS_BETWEEN.items()
    },
)
# The current app is otherwise per thread.
app.set_default()
