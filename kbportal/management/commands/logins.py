from typing import Any

import orjson

from governance.queries.access_log import every_entry
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = (
        "Prints the access log of every space as JSON Lines, with the failed log-ins that concern no member."
    )

    def handle(self, **options: Any) -> None:
        for entry in every_entry():
            line = {
                "at": entry.at,
                "kind": entry.kind,
                "name": entry.actor and entry.actor.name,
                "space": entry.space and entry.space.name,
                "detail": entry.detail,
                "address": entry.address,
            }
            self.stdout.write(orjson.dumps(line, option=orjson.OPT_UTC_Z).decode())
