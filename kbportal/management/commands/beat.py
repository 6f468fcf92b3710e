from typing import Any

from django.core.management import CommandError

from kbportal.management.base import ServiceCommand
from kbportal.server.workers import running_beat


class Command(ServiceCommand):
    help = "Wakes the workers on a schedule, through Redis. One is enough."

    def several_for(self, options: dict[str, Any]) -> str:
        return "kbportal beat"

    def handle(self, **options: Any) -> None:
        with running_beat() as beat:
            self.say("Beat is running. Ctrl-C stops it.")
            beat.join()
        raise CommandError("Beat has failed; the log above says where.")
