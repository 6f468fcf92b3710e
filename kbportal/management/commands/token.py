from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from governance.actions.tokens import issue_token
from governance.rules.access import OPERATOR
from governance.rules.fields import MAX_DAYS
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Prints a new token for a person or an agent, and nothing else."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--label", default="command line", help="what to call it in the list of tokens")
        parser.add_argument("--days", type=int, help="let it expire after this many days")

    def handle(self, name: str, label: str, days: int | None, **options: Any) -> None:
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be from 1 to {MAX_DAYS}.")
        expires_at = timezone.now() + timedelta(days) if days else None
        self.stdout.write(issue_token(name, label, expires_at, by=OPERATOR))
