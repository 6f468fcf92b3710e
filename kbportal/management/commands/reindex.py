from typing import Any

from kbportal.management.base import PortalCommand
from kbportal.management.progress import indexing_alongside, progress_bars
from retrieval import generations


class Command(PortalCommand):
    help = "Rebuilds the index from the database, with the model in KB_EMBEDDING_MODEL."

    def handle(self, **options: Any) -> None:
        generations.rebuild()
        with progress_bars() as bars, indexing_alongside(bars):
            pass
        self.stdout.write("The index is rebuilt.")
