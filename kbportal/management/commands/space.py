from argparse import ArgumentParser
from typing import Any

from governance.actions.members import add_space
from governance.rules.access import OPERATOR
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Creates a space."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", choices=["add"])
        parser.add_argument("name")

    def handle(self, name: str, **options: Any) -> None:
        add_space(name, by=OPERATOR)
        self.stdout.write(f"Created the space {name}.")
