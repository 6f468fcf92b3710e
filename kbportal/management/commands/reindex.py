from typing import Any

from django.core.management import CommandError

from governance.errors import Unavailable
from kbportal.management.base import PortalCommand
from kbportal.management.progress import wait_for_index
from retrieval.index import chroma, embedding, state


class Command(PortalCommand):
    help = "Rebuilds the index from the database, with the model in KB_EMBEDDING_MODEL."

    def handle(self, **options: Any) -> None:
        try:
            chroma.take_folder()
        except chroma.HeldElsewhere:
            _check_the_server_has_this_model()
        state.rebuild()
        wait_for_index()
        self.stdout.write("The index is rebuilt.")


def _check_the_server_has_this_model() -> None:
    """The server does the indexing while it runs, and with another model it would only stop answering."""
    embedding.embedder()
    try:
        state.usable()
    except Unavailable:
        raise CommandError(
            "The index was built with another model. Stop the server, run this again, "
            "then start the server with the same KB_EMBEDDING_MODEL."
        ) from None
