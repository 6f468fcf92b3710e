from typing import Any

from django.core.management import CommandError

from governance.models import Space
from governance.queries.verification import faults
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = (
        "Checks that no event was edited, removed or reordered, and that no claim or endorsement was edited."
    )

    def handle(self, **options: Any) -> None:
        if not Space.objects.exists():
            # Silence would pass for success after a failed restore, or with the wrong folder.
            self.stdout.write(
                "There is no space, so nothing to verify. Check KB_DATA_DIR and KB_DATABASE_URL."
            )
        total = 0
        for space in Space.objects.order_by("name"):
            before = total
            for fault in faults(space.id):
                total += 1
                self.stdout.write(f"{space.name}: {fault}")
            if total == before:
                self.stdout.write(
                    f"{space.name}: {space.head_number} events verify. Last seal: {space.head_seal}"
                )
        if total:
            raise CommandError(f"The history does not verify; faults found: {total}.")
