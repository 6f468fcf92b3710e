import threading

from celery import shared_task

from kbportal.mail import delivery

# A mail server that hangs may hold one thread of a worker, never all of them.
_sending = threading.Lock()


@shared_task
def send_mail() -> None:
    if _sending.acquire(blocking=False):
        try:
            delivery.send_owed()
        finally:
            _sending.release()
