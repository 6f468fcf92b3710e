"""Signing on against a provider on loopback, through Django's test client."""

import json
import socket
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

import pytest
from authlib.integrations.requests_client import OAuth2Session
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from joserfc import jwt
from joserfc.jwk import RSAKey

from governance.actions import links, members, sso, tokens
from governance.errors import Conflict, Invalid
from governance.models import AccessEntry, Actor, Grant
from governance.queries.callers import caller_named, caller_with_token
from governance.queries.mail import takes_mail
from governance.rules.access import OPERATOR
from governance.rules.sso import GroupRole
from kbportal.sso import client as oidc
from kbportal.sso import configuration
from tests.cast import PASSWORD
from tests.certificates import self_signed, serving_https
from tests.pages.reading import words
from tests.provider import GROUP_ROLES, running_provider

HOME = "/s/support/knowledge"


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running, settings, team):
    settings.SSO, settings.SSO_ROLES = running.register("http://localhost"), GROUP_ROLES
    return running


def browser():
    return Client(headers={"host": "localhost"})


def finish(provider, client, left, subject, **claims):
    provider.set_user(subject, **claims)
    url = left.get("Location") or left["Refresh"].partition("url=")[2]
    return client.get(provider.authorise(url, subject))


def sign_on(provider, subject="s-1", name="noor", groups=("staff",), **claims):
    client = browser()
    left = client.get(f"/sso/start?next={HOME}")
    return finish(provider, client, left, subject, preferred_username=name, groups=groups, **claims)


def link(provider, person, subject, groups):
    client = browser()
    client.force_login(person.actor)
    left = client.post("/account", {"do": "link", "current": PASSWORD})
    return finish(provider, client, left, subject, groups=groups)


def roles(name):
    return dict(Grant.objects.filter(actor__name=name, removed=False).values_list("space__name", "role"))


def is_in(reply):
    return reply.client.get(HOME).status_code == 200


def me(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def give_password(name):
    links.set_password(links.link_for(name, by=OPERATOR), PASSWORD)


def test_groups_give_the_highest_role_and_are_applied_at_each_sign_on(provider):
    reply = sign_on(provider, groups=["staff", "leads", "chess"], email="n@example.com", email_verified=True)
    assert (reply["Location"], roles("noor")) == (HOME, {"support": "reviewer"})
    assert Actor.objects.get(name="noor").email == "n@example.com"
    token = tokens.issue_token("noor", "laptop", by=OPERATOR)
    assert is_in(sign_on(provider, name="renamed", groups="staff"))
    assert roles("noor") == {"support": "reader"} and me(token).status_code == 200

    refused = sign_on(provider, groups=[])
    assert "None of your groups" in words(refused)
    assert not (is_in(refused) or is_in(reply) or roles("noor")) and me(token).status_code == 401
    assert is_in(sign_on(provider)) and roles("noor") == {"support": "reader"}
    assert me(token).status_code == 401


def test_a_move_between_spaces_keeps_the_account_and_unmapped_spaces_are_left_alone(provider, settings):
    sign_on(provider)
    members.grant(members.Member(name="noor", kind="person", space="sales", role="admin"), by=OPERATOR)
    with pytest.raises(Conflict, match="Groups at the provider"):
        members.grant(members.Member(name="noor", kind="person", space="support", role="admin"), by=OPERATOR)
    sign_on(provider, groups=[])
    assert roles("noor") == {"sales": "admin"}
    token = tokens.issue_token("noor", "laptop", by=OPERATOR)
    settings.SSO_ROLES = [*GROUP_ROLES, GroupRole("sellers", "sales", "reader")]
    sign_on(provider)
    assert roles("noor") == {"support": "reader"} and me(token).status_code == 200


def test_a_person_with_no_role_gets_no_account(provider):
    reply = sign_on(provider, groups=["chess"])
    assert reply.status_code == 403 and not is_in(reply)
    assert not Actor.objects.filter(name="noor").exists()


def test_a_refusal_names_a_likely_mistake_in_the_settings(provider, settings):
    settings.SSO_ROLES = [GroupRole("staff", "suport", "reader")]
    assert "there is no space suport" in words(sign_on(provider))
    assert "the provider listed none" in words(sign_on(provider, groups=[]))
    assert "a role here. Ask" in words(sign_on(provider, groups=["chess"]))


def test_neither_a_name_nor_an_address_opens_an_account(provider, team):
    Actor.objects.filter(name="ada").update(email="ada@example.com")
    for claims in ({"name": "ADA"}, {"email": "ada@example.com", "email_verified": True}):
        reply = sign_on(provider, **claims)
        assert "has your name or address" in words(reply) and not is_in(reply)
    sign_on(provider, "s-1", "noor@example.com")
    sign_on(provider, "s-2", "noor@example.org")
    sign_on(provider, "s-3", "scout")
    sign_on(provider, "s-4", "<b> ../")
    made = Actor.objects.exclude(sso_subject="").order_by("id").values_list("name", flat=True)
    assert list(made) == ["noor", "noor-2", "scout-2", "b"]


def test_the_same_subject_from_another_issuer_is_someone_else(provider):
    sign_on(provider)
    Actor.objects.filter(name="noor").update(sso_issuer="https://former.example.com")
    assert sign_on(provider).status_code == 403
    assert "You are omar" in words(sign_on(provider, name="omar").client.get("/account"))


def test_groups_are_fetched_if_the_id_token_has_none(provider):
    client = browser()
    assert is_in(finish(provider, client, client.get("/sso/start"), "s-1", userinfo={"groups": ["staff"]}))


def test_a_wrong_client_secret_is_named(provider, settings):
    settings.SSO = replace(settings.SSO, client_secret="wrong")
    assert "invalid_client" in words(sign_on(provider))


def test_a_name_that_is_given_out_again_is_parted_from_its_identity(provider, team):
    sign_on(provider)
    members.remove_grant("noor", "support", by=team.ada.caller)
    members.grant(members.Member(name="noor", kind="person", space="sales", role="admin"), by=OPERATOR)
    assert sign_on(provider).status_code == 403


def test_a_deactivated_person_stays_out_and_it_is_logged(provider, team):
    sign_on(provider)
    members.set_active("noor", False, by=team.ada.caller)
    assert not is_in(sign_on(provider, groups=["owners"])) and roles("noor") == {"support": "reader"}
    assert "noor is deactivated" in words(team.ada.browser().get("/s/support/access-log?kind=failed"))


def test_linking_needs_the_password_and_replaces_it(provider, team):
    give_password("mina")
    elsewhere = team.mina.browser()
    assert elsewhere.post("/account", {"do": "link", "current": "wrong"}).status_code == 422
    assert is_in(link(provider, team.mina, "s-9", ["leads"]))
    assert elsewhere.get(HOME).status_code == 302 and me(team.mina.token).status_code == 200
    assert Client().post("/login", {"name": "mina", "password": PASSWORD}).status_code == 422
    assert "You are mina" in words(sign_on(provider, "s-9", "other", ["leads"]).client.get("/account"))
    with pytest.raises(Invalid, match="has no password"):
        links.link_for("mina", by=team.ada.caller)
    assert "already belongs to mina" in words(link(provider, team.raj, "s-9", ["leads"]))


@pytest.mark.parametrize(("groups", "why"), [([], "None of your groups"), (["staff"], "the only admin")])
def test_a_link_that_would_lock_people_out_changes_nothing(provider, team, groups, why):
    give_password("ada")
    reply = link(provider, team.ada, "s-9", groups)
    assert why in words(reply) and is_in(reply)
    assert roles("ada") == {"support": "admin"} and team.ada.actor.check_password(PASSWORD)


def test_a_link_begun_before_a_password_reset_is_not_finished_after_it(provider, team):
    client = browser()
    client.force_login(team.mina.actor)
    left = client.post("/account", {"do": "link"})
    give_password("mina")
    assert finish(provider, client, left, "s-9", groups=["leads"]).status_code in (400, 403)
    assert not team.mina.actor.sso_subject


def test_access_lapses_without_a_sign_on(provider, team, later, django_assert_num_queries):
    first = sign_on(provider, groups=["owners"], email="n@example.com", email_verified=True)
    token = tokens.issue_token("noor", "laptop", by=OPERATOR)
    later(days=6)
    invitation = f"/welcome/{links.link_for('raj', by=caller_named('noor', 'web'))}"
    with django_assert_num_queries(1):
        caller_with_token(token, "api")
    assert is_in(first) and takes_mail(Actor.objects.get(name="noor"))
    later(days=1, seconds=1)
    assert not is_in(first) and not takes_mail(Actor.objects.get(name="noor"))
    assert me(token).status_code == 401 and "lapsed" in me(token).json()["detail"]
    assert Client().get(invitation).status_code == 404 and me(team.mina.token).status_code == 200

    assert is_in(sign_on(provider, groups=["owners"])) and me(token).status_code == 200
    assert not is_in(first) and Client().get(invitation).status_code == 404


def test_with_passwords_off_invitations_link_and_the_operator_lets_people_back_in(provider, settings, later):
    give_password("ada")
    settings.PASSWORDS = False
    assert 'type="password"' not in Client().get("/login").text
    assert Client().post("/login", {"name": "ada", "password": PASSWORD}).status_code == 403
    client, invitation = browser(), f"/welcome/{links.link_for('raj', by=OPERATOR)}"
    assert client.post(invitation, {"password": PASSWORD}).status_code == 422
    assert is_in(finish(provider, client, client.post(invitation, {"do": "sso"}), "s-5", groups=["leads"]))
    assert Actor.objects.get(sso_subject="s-5").name == "raj" and client.get(invitation).status_code == 404

    later(days=8)
    reply = browser().post(f"/welcome/{links.link_for('raj', links.Purpose.LOG_IN, by=OPERATOR)}")
    assert is_in(reply)
    later(hours=13)
    assert not is_in(reply)


def test_the_first_admin_needs_no_password_while_they_are_off(db, settings):
    settings.PASSWORDS = False
    assert is_in(browser().post(f"/welcome/{links.first_admin_link()}", {"name": "ada", "space": "support"}))


def test_unlinking_ends_what_was_got_through_the_provider(provider):
    reply = sign_on(provider)
    token = tokens.issue_token("noor", "laptop", by=OPERATOR)
    sso.unlink("noor")
    assert not is_in(reply) and me(token).status_code == 401 and not is_in(sign_on(provider))


def test_a_reply_works_once_and_only_in_the_browser_that_began(provider):
    client, other = browser(), browser()
    provider.set_user("s-1", groups=["staff"])
    other.get("/sso/start")
    back = provider.authorise(client.get("/sso/start?next=//example.com")["Location"], "s-1")
    assert other.get(back).status_code == 400
    assert client.get(back)["Location"] == "/"
    assert client.get(back).status_code == 400
    assert client.session.get_expiry_age() > 86400


@pytest.mark.parametrize("wrong", [None, "iss", "aud", "nonce", "exp", "signature", "no token"])
def test_an_id_token_that_does_not_verify_is_refused(provider, settings, monkeypatch, wrong):
    key, client = RSAKey.generate_key(2048), browser()
    left = client.get("/sso/start")
    oidc._client(settings.SSO).server_metadata["jwks"] = {"keys": [key.as_dict(private=False, kid="k")]}
    claims = {"iss": provider.issuer, "aud": settings.SSO.client_id, "sub": "s-1", "groups": ["staff"]}
    claims |= {"nonce": parse_qs(urlsplit(left["Location"]).query)["nonce"][0], "iat": 1, "exp": 2**40}
    if wrong in claims:
        claims[wrong] = 2 if wrong == "exp" else "another"
    signer = RSAKey.generate_key(2048) if wrong == "signature" else key
    signed = {"id_token": jwt.encode({"alg": "RS256", "kid": "k"}, claims, signer)}
    token = {"access_token": "a", **({"userinfo": claims} if wrong == "no token" else signed)}
    monkeypatch.setattr(OAuth2Session, "fetch_token", lambda *a, **kw: token)
    reply = finish(provider, client, left, "s-1")
    assert (reply.status_code, is_in(reply)) == ((403, False) if wrong else (302, True))
    assert AccessEntry.objects.filter(kind="failed").count() == bool(wrong)


def test_groups_that_the_provider_holds_back_end_no_role(provider):
    sign_on(provider)
    assert "more groups" in words(sign_on(provider, groups=None, _claim_names={"groups": "src1"}))
    assert roles("noor") == {"support": "reader"}


def test_a_provider_that_is_down_or_misnamed_gets_a_plain_message(provider, settings):
    settings.SSO = replace(settings.SSO, issuer=f"{provider.issuer}/")
    assert "must be exactly the provider's issuer" in words(browser().get("/sso/start"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.SSO = replace(settings.SSO, issuer=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert browser().get("/sso/start").status_code == 503


def test_a_provider_with_a_private_authority_is_trusted_once_that_is_named(
    db, settings, tmp_path, monkeypatch
):
    class Discovery(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"issuer": issuer, "authorization_endpoint": issuer}).encode())

    with serving_https(Discovery, *(files := self_signed(tmp_path))) as issuer:
        settings.SSO = configuration.Provider(issuer, "kb", "hush")
        assert "REQUESTS_CA_BUNDLE" in words(browser().get("/sso/start"))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(files[0]))
        assert browser().get("/sso/start")["Location"].startswith(issuer)


CLIENT = {"KB_OIDC_CLIENT_ID": "kb", "KB_OIDC_CLIENT_SECRET": "hush"}


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (CLIENT, "Set all of"),
        ({**CLIENT, "KB_OIDC_ISSUER": "http://login.example.com"}, "must start with https"),
        ({"KB_PASSWORDS": "off"}, "needs single sign-on"),
        ({"KB_OIDC_ROLES": "staff=support:boss"}, "group=space:role"),
        ({"KB_OIDC_ROLES": "staff=support:reader, leads=support:admin"}, "semicolons"),
        ({"KB_OIDC_LAPSE_DAYS": "0"}, "from 1 to"),
    ],
)
def test_bad_settings_stop_start_up(monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=message):
        configuration.allows_passwords(configuration.provider())
        configuration.group_roles()
        configuration.lapses_after()


def test_a_group_may_be_a_directory_name(monkeypatch):
    monkeypatch.setenv("KB_OIDC_ROLES", "cn=Help Desk,ou=teams=Support:reviewer; /staff = sales:reader;")
    assert configuration.group_roles() == [
        ("cn=Help Desk,ou=teams", "support", "reviewer"),
        ("/staff", "sales", "reader"),
    ]
