from importlib import import_module

from django.apps import AppConfig


class PortalConfig(AppConfig):
    name = "kbportal"

    def ready(self) -> None:
        # Without this, waking a worker would go to Celery's default app and its AMQP broker.
        import_module("kbportal.celery")
