from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from governance.actions.tokens import issue_token, revoke_every_token
from governance.rules.access import GROUPS, OPERATOR
from governance.rules.fields import MAX_DAYS
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Prints a new token for a person or an agent, and nothing else."

    def add_arguments(self, parser: ArgumentParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("name", nargs="?")
        whose.add_argument("--revoke-all", action="store_true", help="revoke every token of everyone instead")
        parser.add_argument(
            "--only", action="append", help=f"limit it to these, with commas between: {', '.join(GROUPS)}"
        )
        parser.add_argument("--space", help="limit it to this space")
        parser.add_argument("--label", default="command line", help="what to call it in the list of tokens")
        parser.add_argument("--days", type=int, help="let it expire after this many days")

    def handle(
        self,
        name: str,
        label: str,
        days: int | None,
        only: list[str] | None,
        space: str | None,
        **options: Any,
    ) -> None:
        if options["revoke_all"]:
            if only or space is not None:
                raise CommandError("--revoke-all covers every token, so it takes neither --only nor --space.")
            self.stdout.write(f"Tokens revoked: {revoke_every_token():,}.")
            return
        groups = [group.strip() for given in only or () for group in given.split(",")]
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be from 1 to {MAX_DAYS}.")
        expires_at = timezone.now() + timedelta(days) if days else None
        self.stdout.write(issue_token(name, label, expires_at, by=OPERATOR, only=groups, space=space))
