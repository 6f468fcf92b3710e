from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from governance.actions import sso
from governance.actions.enrolment import check_address, set_contact
from governance.actions.links import Purpose, link_for
from governance.actions.members import Member, grant
from governance.rules.access import OPERATOR, ROLES
from kbportal.management.base import PortalCommand
from kbportal.pages.auth import welcome_url

VERBS = {
    "add": "creates them or sets their role in a space, and prints a one-time link to set up their log-in",
    "login": "prints a one-time link that logs them in, with neither password nor single sign-on",
    "unlink": "parts them from single sign-on, which ends their log-ins and tokens",
}


class Command(PortalCommand):
    help = "Adds a person, or lets one back in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", choices=VERBS, help="; ".join(map(" ".join, VERBS.items())))
        parser.add_argument("name")
        parser.add_argument("--space")
        parser.add_argument("--role", choices=ROLES)
        parser.add_argument("--email", help="where their digest and requests go, once mail is set up")

    def handle(
        self, verb: str, name: str, space: str | None, role: str | None, email: str | None, **options: Any
    ) -> None:
        if verb == "add":
            if space is None or role is None:
                raise CommandError("add needs --space and --role.")
            self._add(name, space, role, email)
        elif space or role or email:
            raise CommandError(f"{verb} takes only a name.")
        elif verb == "login":
            link = welcome_url(link_for(name, Purpose.LOG_IN, by=OPERATOR))
            self.stdout.write(f"This link logs {name} in, once:\n{link}")
        else:
            sso.unlink(name)
            self.stdout.write(f"{name} is unlinked. To let them in again, run kbportal person add.")

    def _add(self, name: str, space: str, role: str, email: str | None) -> None:
        check_address(email or "")
        member = Member.parse({"name": name, "kind": "person", "space": space, "role": role})
        person = grant(member, by=OPERATOR)
        if email is not None:
            set_contact(email, person.wants_mail, by=OPERATOR, of=person)
        if others := person.grants.filter(removed=False).exclude(space__name=space):
            names = ", ".join(others.values_list("space__name", flat=True))
            self.stderr.write(f"This is the same {name} as in {names}, whose log-in now opens {space} too.")
        if person.sso_subject:
            self.stdout.write(f"{name} has the role {role} in {space}, and logs in with single sign-on.")
            return
        link = welcome_url(link_for(name, by=OPERATOR))
        does = "sets their password" if settings.PASSWORDS else "links them to single sign-on"
        self.stdout.write(f"{name} has the role {role} in {space}. This link {does}, once:\n{link}")
