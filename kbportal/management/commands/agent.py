from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from governance.actions.members import Member, grant
from governance.models import Grant
from governance.rules.access import OPERATOR
from kbportal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Creates an agent or sets its role in a space."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", choices=["add"])
        parser.add_argument("name")
        parser.add_argument("--space", required=True)
        parser.add_argument("--role", help="reader or contributor; contributor for a new grant")
        parser.add_argument("--weight", type=float, help="its trust weight; 1 for a new grant")
        parser.add_argument(
            "--read-episodes", dest="reads_episodes", action=BooleanOptionalAction, help="for a consolidator"
        )

    def handle(self, **options: Any) -> None:
        fields = {name: options[name] for name in ("name", "space", "role", "weight", "reads_episodes")}
        member = Member.parse({**fields, "kind": "agent", "role": options["role"] or "contributor"})
        if not options["role"]:
            # Changing a reader's weight must not let it write.
            held = Grant.objects.filter(actor__name__iexact=member.name, space__name__iexact=member.space)
            if held.filter(role="reader", removed=False).exists():
                member = member.model_copy(update={"role": "reader"})
        grant(member, by=OPERATOR)
        self.stdout.write(
            f"{member.name} has the role {member.role} in {member.space}. For a token: kbportal token {member.name}"
        )
