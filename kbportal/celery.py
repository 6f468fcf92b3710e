"""The Celery app. Its one message tells a worker to run whatever jobs are due, so losing it loses no work."""

import os

from celery import Celery
from django.conf import settings

QUEUE = "kbportal"
RUN_JOBS = "kbportal.run_jobs"

# Celery puts these above its own configuration, and here they can only be another application's.
for name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[name]

# The fixup for Django would put the current folder on the import path, and reconnect for every task.
app = Celery("kbportal", fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost/",
    broker_transport_options=(
        # With the prefix, no key is shared with another application on the same Redis.
        {"socket_timeout": 5, "socket_connect_timeout": 2, "global_keyprefix": "kbportal:"}
        if settings.REDIS_URL
        else {"polling_interval": 0.1}
    ),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue=QUEUE,
    task_ignore_result=True,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
)
# The current app is otherwise per thread.
app.set_default()
