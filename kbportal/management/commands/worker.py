from typing import Any

from django.core.management import CommandError

from kbportal.management.base import ServiceCommand
from kbportal.server.workers import running_worker
from retrieval import retrievers
from retrieval.index import embedding


class Command(ServiceCommand):
    help = (
        "Runs background work from Redis: indexing, staleness, batches and mail. Start as many as you need."
    )

    def several_for(self, options: dict[str, Any]) -> str:
        return "kbportal worker"

    def handle(self, **options: Any) -> None:
        embedding.embedder()
        retrievers.retriever()
        with running_worker() as worker:
            self.say("The worker is running. Ctrl-C stops it.")
            worker.join()
        raise CommandError("The worker has failed; the log above says where.")
