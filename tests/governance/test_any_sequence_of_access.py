"""Random changes to members and passwords, with every credential ever made tried after each one.

A ledger says what each should still open. It only ever takes away, so nothing that ended may come back.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass

import pytest
from django.contrib.auth import authenticate, get_user
from django.db import transaction
from django.test import Client

from governance.actions import links, members, tokens
from governance.errors import Refusal
from governance.models import Actor
from governance.queries.callers import caller_named, caller_with_token, usable_link
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD

SEQUENCES = int(os.environ.get("KB_TEST_EXAMPLES", "5"))
STEPS = 150
SPACES = ("north", "south")
PEOPLE, AGENT = ("pia", "omar", "lev"), "rover"
MOVES = {"add": 6, "remove": 5, "toggle": 4, "token": 4, "link": 5, "follow": 2, "change": 1, "log_in": 3}


@dataclass
class Credential:
    kind: str
    holder: str
    secret: object
    issuer: str | None = None
    is_alive: bool = True
    # The spaces that a token is shut out of.
    lost: frozenset = frozenset()


class Sequence:
    def __init__(self, seed):
        self.random, self.reached = random.Random(seed), Counter()
        self.roles = {name: {} for name in (*PEOPLE, AGENT)}
        self.stopped, self.credentials = set(), []

    def run(self):
        for space in SPACES:
            members.add_space(space, by=OPERATOR)
        for verb in self.random.choices(list(MOVES), list(MOVES.values()), k=STEPS):
            try:
                getattr(self, verb)(self.random.choice(list(self.roles)), self.random.choice(SPACES))
            except Refusal:
                self.reached["refused"] += 1
            for credential in self.credentials:
                assert self.opens(credential) == self.should_open(credential), (verb, credential)

    def opens(self, credential):
        try:
            match credential.kind:
                case "token":
                    return set(caller_with_token(credential.secret, "api").memberships) or "no space"
                case "link":
                    return bool(usable_link(credential.secret))
                case "password":
                    return bool(authenticate(username=credential.holder, password=credential.secret))
            return get_user(credential.secret).is_authenticated
        except Refusal:
            return False

    def should_open(self, credential):
        if not credential.is_alive or credential.holder in self.stopped:
            return False
        return set(self.roles[credential.holder]) - credential.lost if credential.kind == "token" else True

    def alive(self, *kinds, **fields):
        found = [each for each in self.credentials if each.is_alive and each.kind in kinds]
        return [each for each in found if fields.items() <= vars(each).items()]

    def end(self, why, credentials):
        for credential in credentials:
            credential.is_alive = False
            self.reached[f"{credential.kind} ended by {why}"] += 1

    def end_links_beyond_their_issuer(self):
        for link in self.alive("link"):
            if link.issuer and any(
                self.roles[link.issuer].get(at) != "admin" for at in self.roles[link.holder]
            ):
                self.end("its issuer's role", [link])

    def end_all_made_with_a_password(self, why, name):
        self.end(why, self.alive("token", "link", "log-in", holder=name) + self.alive("link", issuer=name))

    def someone(self):
        """Mostly an admin; otherwise the operator."""
        admins = [
            name for name in PEOPLE if "admin" in self.roles[name].values() and name not in self.stopped
        ]
        return (
            caller_named(self.random.choice(admins), "web")
            if admins and self.random.random() < 0.7
            else OPERATOR
        )

    def add(self, name, space):
        kind = "agent" if name == AGENT else "person"
        role = "reader" if name == AGENT else self.random.choice(["reader", "admin", "admin"])
        members.grant(members.Member(name=name, kind=kind, space=space, role=role), by=self.someone())
        self.roles[name][space] = role
        self.end_links_beyond_their_issuer()
        self.reached["a token stays out"] += any(space in t.lost for t in self.alive("token", holder=name))

    def remove(self, name, space):
        members.remove_grant(name, space, by=self.someone())
        if not self.roles[name].pop(space, None):
            return
        for token in self.alive("token", holder=name):
            token.lost |= {space}
            self.end("removal", [] if set(self.roles[name]) - token.lost else [token])
        self.end("removal", self.alive("link", holder=name))
        self.end("removal", [] if self.roles[name] else self.alive("password", "log-in", holder=name))
        self.end_links_beyond_their_issuer()

    def toggle(self, name, space):
        name = self.random.choice([name, *sorted(self.stopped) * 5])
        members.set_active(name, name in self.stopped, by=self.someone())
        self.stopped ^= {name}
        if name in self.stopped and name != AGENT:
            self.end_all_made_with_a_password("deactivation", name)

    def token(self, name, space):
        secret = tokens.issue_token(name, "random", by=self.someone())
        self.credentials.append(Credential("token", name, secret))

    def link(self, name, space):
        by = self.someone()
        secret = links.link_for(name, by=by)
        self.end("the next", self.alive("link", holder=name))
        self.credentials.append(Credential("link", name, secret, by.name if by.id else None))

    def follow(self, name, space):
        for link in self.alive("link")[:1]:
            self.set_password(
                link.holder, lambda password, link=link: links.set_password(link.secret, password)
            )

    def change(self, name, space):
        for old in self.alive("password", holder=name) if name not in self.stopped else []:
            person = Actor.objects.get(name=name)
            self.set_password(
                name, lambda new, old=old, person=person: links.change_password(person, old.secret, new)
            )

    def set_password(self, name, store):
        password = f"{PASSWORD}-{len(self.credentials)}"
        store(password)
        if old := self.alive("password", holder=name):
            self.end("a new password", old)
            self.end_all_made_with_a_password("a new password", name)
        self.end("use", self.alive("link", holder=name))
        self.credentials.append(Credential("password", name, password))

    def log_in(self, name, space):
        for password in self.alive("password"):
            browser = Client()
            if browser.login(username=password.holder, password=password.secret):
                self.credentials.append(Credential("log-in", password.holder, browser))


@pytest.mark.django_db
def test_no_sequence_of_changes_leaves_or_revives_a_credential():
    reached = Counter()
    for number in range(SEQUENCES):
        with transaction.atomic():
            sequence = Sequence(f"{os.environ.get('KB_TEST_SEED', '1')}:{number}")
            sequence.run()
            transaction.set_rollback(True)
        reached += sequence.reached
    print(*(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n")
    causes = ("removal", "deactivation", "a new password")
    deep = {f"{kind} ended by {cause}" for kind in ("token", "log-in") for cause in causes}
    assert {*deep, "link ended by removal", "link ended by its issuer's role", "a token stays out"} <= set(
        reached
    )
