"""Every route, as every kind of caller. A new route needs one line in one of the three tables."""

import json
import re
from contextlib import contextmanager

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from governance.actions import tokens
from governance.models import Actor, Event, Upload
from governance.rules.access import GROUPS, OPERATOR
from kbportal.api.app import api
from kbportal.mcp import oauth
from tests.cast import REQUIRED, Member, ok
from tests.governance.scenes import DEPLOYS, REFUND_QUESTION, REFUNDS, SOURCE, set_active

ADMINS = {"admin"}
REVIEWERS = {"reviewer", *ADMINS}
CONTRIBUTORS = {"contributor", *REVIEWERS}
READERS = {"reader", *CONTRIBUTORS}
ANY_MEMBER = {"another space", *READERS}
# The contributor wrote the claim, the episode and the batch that the addresses name.
AUTHOR = {"contributor"}

HERE, WHY = {"scope": "support"}, {"reason": "Because"}
# Who gets through, and a body that would succeed.
CALLS = {
    "GET /me": (ANY_MEMBER, None),
    "GET /inbox": (ANY_MEMBER, None),
    "GET /events": (REVIEWERS, None),
    "GET /policy": (READERS, None),
    "PATCH /policy": (ADMINS, {"k": 5}),
    "POST /briefings": (READERS, {**HERE, "task": "refunds"}),
    "POST /resolve": (READERS, {"body": REFUND_QUESTION}),
    "POST /resolutions": (READERS, {**HERE, "requests": [{"body": REFUND_QUESTION}]}),
    "GET /resolutions/{id}": (AUTHOR, None),
    "POST /feedback": (READERS, {**HERE, "body": REFUND_QUESTION, "served": None, "verdict": "wrong"}),
    "GET /questions": (REVIEWERS, None),
    "DELETE /questions/{id}": (REVIEWERS, None),
    "GET /examples": (REVIEWERS, None),
    "POST /examples": (REVIEWERS, {**HERE, "examples": [{"question": "Is it raining?", "article": None}]}),
    "DELETE /examples/{id}": (REVIEWERS, None),
    "GET /episodes": (READERS, None),
    "POST /episodes": (CONTRIBUTORS, {**HERE, "kind": "outcome", "content": "It worked"}),
    "GET /episodes/{id}": (AUTHOR | REVIEWERS, None),
    "POST /episodes/{id}/redaction": (ADMINS, WHY),
    "POST /invalidations": (CONTRIBUTORS, {**HERE, "uri": SOURCE}),
    "POST /imports": (ADMINS, {"id": "lunch", "text": "Lunch is at noon."}),
    "GET /imports/{id}": (ADMINS, None),
    "GET /claims": (READERS, None),
    "POST /claims": (CONTRIBUTORS, {**HERE, **REQUIRED, "statement": "Lunch is at noon."}),
    "GET /claims/{id}": (READERS, None),
    "GET /claims/{id}/history": (READERS, None),
    "POST /claims/{id}/endorsements": (CONTRIBUTORS, {"verdict": "corroborate", "basis": "Saw it"}),
    "POST /claims/{id}/retirement": (AUTHOR, WHY),
    "POST /claims/{id}/comments": (AUTHOR | REVIEWERS, {"text": "A word"}),
    "POST /claims/{id}/reviews": (REVIEWERS, {"verdict": "reconfirm", "basis": "Still so"}),
    "POST /claims/{id}/corrections": (REVIEWERS, {**WHY, "title": "Refunds"}),
    "POST /claims/{id}/redaction": (ADMINS, WHY),
}
# Who may open each page.
PAGES = {
    "": ANY_MEMBER,
    "account": ANY_MEMBER,
    "^claims/(?P<digest>[0-9a-f]{12,64})$": READERS,
    "s/<space>/": READERS,
    "s/<space>/counts": READERS,
    "s/<space>/spaces": READERS,
    "s/<space>/knowledge": READERS,
    "s/<space>/playground": READERS,
    "s/<space>/playground/briefing": READERS,
    "s/<space>/policy": READERS,
    "s/<space>/policy/try": READERS,
    "s/<space>/propose": CONTRIBUTORS,
    "s/<space>/queue": REVIEWERS,
    "s/<space>/disputes": REVIEWERS,
    "s/<space>/stale": REVIEWERS,
    "s/<space>/answers": REVIEWERS,
    "s/<space>/answers/articles": REVIEWERS,
    "s/<space>/answers/gaps": REVIEWERS,
    "s/<space>/answers/quality": REVIEWERS,
    "s/<space>/answers/examples": REVIEWERS,
    "s/<space>/topics": REVIEWERS,
    "s/<space>/policy/versions": REVIEWERS,
    "s/<space>/people": REVIEWERS,
    "s/<space>/people/<name>": REVIEWERS,
    "s/<space>/insights": REVIEWERS,
    "s/<space>/history": REVIEWERS,
    "s/<space>/history/check": REVIEWERS,
    "s/<space>/history.csv": REVIEWERS,
    "s/<space>/access-log": ADMINS,
    "s/<space>/invite": ADMINS,
    "s/<space>/add-agent": ADMINS,
    "s/<space>/add-space": ADMINS,
    "s/<space>/export": ADMINS,
    "s/<space>/webhooks": ADMINS,
    "s/<space>/imports": ADMINS,
    "s/<space>/imports/<int:pk>": ADMINS,
}
QUERIES = {"s/<space>/export": "?which=live&format=jsonl"}
# What a GET gives anyone at all.
OPEN = {
    "login": 200,
    "logout": 405,
    "welcome/<secret>": 404,
    "sso/start": 404,
    "sso/callback": 404,
    "healthz": 200,
    **dict.fromkeys(oauth.PATHS, 404),
    "metrics": 404,
    "^api/": 404,
    "api/v1/": 404,
    "api/v1/docs": 200,
    "api/v1/openapi.json": 200,
}
PARAMETER = re.compile(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>")


def routes(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def test_every_route_is_in_a_table():
    paths = api.get_openapi_schema()["paths"]
    calls = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    assert calls == set(CALLS)
    of_calls = {"api/v1" + call.split()[1].replace("{id}", "<id>") for call in CALLS}
    assert set(routes(get_resolver().url_patterns)) == {*of_calls, *PAGES, *OPEN}


class Walk:
    def __init__(self, team):
        self.team = team
        self.claim = team.approved(REFUNDS, refs=[SOURCE])["id"]
        team.scribe.propose(DEPLOYS)
        batch = ok(team.scout.post("/resolutions", CALLS["POST /resolutions"][1]))["id"]
        self.ids = {"claims": self.claim, "episodes": team.scout.observe(REFUNDS)["id"], "resolutions": batch}
        options = dict.fromkeys(("approve", "include_flagged", "sync", "dry_run"), False)
        upload = Upload.objects.create(
            space=team.row({"id": self.claim}).space,
            uploader=team.ada.actor,
            created_at=timezone.now(),
            **options,
        )
        self.ids["imports"] = upload.id
        self.ids["examples"] = ok(team.mina.post("/examples", CALLS["POST /examples"][1]))["items"][0]["id"]
        ok(team.scout.post("/feedback", CALLS["POST /feedback"][1]))
        self.ids["questions"] = ok(team.mina.get("/questions?scope=support"))["items"][0]["id"]
        self.parts = {
            "space": "support",
            "digest": self.claim,
            "name": "scout",
            "pk": upload.id,
            "secret": "x",
        }
        self.stranger = Member("sam", "person", "admin", space="sales")

    def address(self, route):
        path = PARAMETER.sub(lambda part: str(self.parts[part[1] or part[2]]), route).strip("^$")
        return f"/{path}{QUERIES.get(route, '')}"

    def send(self, client, call):
        (method, path), (_, body) = call.split(), CALLS[call]
        address = f"/api/v1{path.format(id=self.ids.get(path.split('/')[1]))}?scope=support"
        address += "&source=docs" if path == "/imports" else ""
        return client.generic(method, address, json.dumps(body) if body else "", "application/json")

    def at_the_api(self):
        team = self.team
        revoked = Member("revoked", "person", "admin")
        tokens.revoke_token("revoked", revoked.actor.tokens.get().id, by=OPERATOR)
        set_active(team.critic, False)
        expired = Member("expired", "person", "admin")
        expired.actor.tokens.update(expires_at=timezone.now())
        members = {"another space": self.stranger, "reader": team.reader, "contributor": team.scout}
        members |= {
            "reviewer": team.raj,
            "admin": team.ada,
            "revoked token": revoked,
            "expired token": expired,
            "suspended": team.critic,
            "lapsed": lapsed_admin(),
        }
        clients = {kind: bearer(member) for kind, member in members.items()}
        return {**clients, "nobody": Client(), "a log-in with no token": team.ada.browser()}

    def at_the_pages(self):
        team = self.team
        people = {role: Member(f"{role}-person", "person", role) for role in ("reader", "contributor")}
        people |= {"another space": self.stranger, "reviewer": team.raj, "admin": team.ada}
        people["deactivated"] = Member("gone", "person", "admin")
        people["lapsed"] = lapsed_admin()
        clients = {kind: person.browser() for kind, person in people.items()}
        set_active(people["deactivated"], False)
        return {**clients, "nobody": Client(), "a token with no log-in": bearer(team.ada)}


def lapsed_admin():
    person = Member("leaver", "person", "admin")
    Actor.objects.filter(name=person.name).update(lapses_at=timezone.now())
    return person


def bearer(member):
    return Client(headers={"Authorization": f"Bearer {member.token}"})


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def tells_nothing(response, walk):
    return not any(
        secret in response.getvalue().decode() for secret in (REFUNDS, DEPLOYS, walk.ids["episodes"])
    )


@pytest.fixture
def walk(team):
    return Walk(team)


def test_every_call_lets_through_those_it_should_and_nobody_else(walk):
    clients, events = walk.at_the_api(), Event.objects.count()
    for call, (allowed, _) in CALLS.items():
        for kind, client in clients.items():
            with undone():
                response = walk.send(client, call)
                seen = (call, kind, response.status_code, response.content)
                if kind in allowed:
                    assert 200 <= response.status_code < 300, seen
                    assert kind != "another space" or tells_nothing(response, walk), seen
                else:
                    refusals = (403, 404) if kind in READERS else (404,) if kind in ANY_MEMBER else (401,)
                    assert response.status_code in refusals, seen
                    assert tells_nothing(response, walk) and Event.objects.count() == events, seen


def test_every_call_refuses_a_token_for_another_space_what_its_holder_may_do(walk):
    holders = {"admin": walk.team.ada, "contributor": walk.team.scout}
    for holder in holders.values():
        holder.grant("contributor", "sales")
        holder.token = tokens.issue_token(holder.name, "sales", by=OPERATOR, space="sales")
    events = Event.objects.count()
    for call, (allowed, _) in CALLS.items():
        for kind in allowed & holders.keys():
            with undone():
                response = walk.send(bearer(holders[kind]), call)
                assert response.status_code == (200 if allowed == ANY_MEMBER else 403), (call, kind)
                assert tells_nothing(response, walk) and Event.objects.count() == events, (call, kind)


def test_every_call_is_in_exactly_one_group_that_a_token_can_be_limited_to(walk):
    """A call names its group with `auth=TokenAuth(group)`."""
    secrets = {group: tokens.issue_token("ada", group, by=OPERATOR, only=[group]) for group in GROUPS}
    for call in CALLS:
        method, path = call.split()
        address = f"/api/v1{re.sub('{.*?}', '0', path)}"
        let_in = []
        for group, secret in secrets.items():
            with undone():
                response = Client().generic(method, address, headers={"Authorization": f"Bearer {secret}"})
            let_in += [] if response.status_code == 403 else [group]
        assert len(let_in) == 1, (call, let_in)


def test_every_page_lets_through_those_it_should_and_nobody_else(walk):
    clients = walk.at_the_pages()
    for route, allowed in PAGES.items():
        for kind, client in clients.items():
            with undone():
                opened, posted = client.get(walk.address(route)), client.post(walk.address(route))
                statuses = (opened.status_code, posted.status_code)
                to_log_in = opened.get("Location", "").startswith("/login")
                if kind in allowed:
                    assert statuses[0] in (200, 302) and not to_log_in and statuses[1] < 500, (route, kind)
                    assert kind in REVIEWERS or DEPLOYS not in opened.getvalue().decode(), (route, kind)
                elif kind in ANY_MEMBER:
                    assert statuses == ((403, 403) if kind in READERS else (404, 404)), (route, kind)
                else:
                    assert to_log_in and statuses[1] == 401, (route, kind)
                assert kind in allowed & READERS or tells_nothing(opened, walk), (route, kind)


def test_the_open_routes_tell_nobody_anything(walk):
    for kind, client in walk.at_the_api().items():
        for route, status in OPEN.items():
            response = client.get(walk.address(route))
            assert response.status_code == status and tells_nothing(response, walk), (route, kind)
