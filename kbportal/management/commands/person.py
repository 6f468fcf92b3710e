from argparse import ArgumentParser
from typing import Any

from governance.actions.enrolment import check_address, set_contact
from governance.actions.links import link_for
from governance.actions.members import Member, grant
from governance.rules.access import OPERATOR, ROLES
from kbportal.management.base import PortalCommand
from kbportal.pages.auth import welcome_url


class Command(PortalCommand):
    help = "Creates a person or sets their role in a space, and prints a one-time link to set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", choices=["add"])
        parser.add_argument("name")
        parser.add_argument("--space", required=True)
        parser.add_argument("--role", required=True, choices=ROLES)
        parser.add_argument("--email", help="where their digest and requests go, once mail is set up")

    def handle(self, name: str, space: str, role: str, email: str | None, **options: Any) -> None:
        check_address(email or "")
        member = Member.parse({"name": name, "kind": "person", "space": space, "role": role})
        person = grant(member, by=OPERATOR)
        if email is not None:
            set_contact(email, person.wants_mail, by=OPERATOR, of=person)
        if others := person.grants.filter(removed=False).exclude(space__name=space):
            names = ", ".join(others.values_list("space__name", flat=True))
            self.stderr.write(f"This is the same {name} as in {names}, whose log-in now opens {space} too.")
        link = welcome_url(link_for(name, by=OPERATOR))
        self.stdout.write(
            f"{name} has the role {role} in {space}. This link sets their password, once:\n{link}"
        )
