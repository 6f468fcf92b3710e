"""Reads the KB_OIDC_ variables."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import cast
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from governance.rules.access import ROLES, Role
from governance.rules.fields import NAME
from governance.rules.sso import GroupRole
from kbportal import environment

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_DAYS = 365
# The group comes first and may hold anything but a semicolon, as a directory's "cn=help,ou=teams" does.
GROUP_ROLE = re.compile(rf"(.+?)\s*=\s*({NAME}):({'|'.join(ROLES)})")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str = "openid profile email"
    groups_claim: str = "groups"


def provider() -> Provider | None:
    issuer = environment.url("KB_OIDC_ISSUER", ("https", "http"), "https://login.example.com")
    client_id, secret = environment.text("KB_OIDC_CLIENT_ID"), environment.text("KB_OIDC_CLIENT_SECRET")
    scopes = environment.text("KB_OIDC_SCOPES", Provider.scopes).replace(",", " ").split()
    groups_claim = environment.text("KB_OIDC_GROUPS_CLAIM", Provider.groups_claim)
    if not (issuer or client_id or secret):
        return None
    if not (issuer and client_id and secret):
        raise ImproperlyConfigured("Set all of KB_OIDC_ISSUER, KB_OIDC_CLIENT_ID and KB_OIDC_CLIENT_SECRET.")
    parts = urlsplit(issuer)
    if parts.scheme != "https" and parts.hostname not in LOOPBACK:
        raise ImproperlyConfigured("KB_OIDC_ISSUER must start with https://, unless it is on this machine.")
    if "/.well-known/" in parts.path:
        raise ImproperlyConfigured(
            "KB_OIDC_ISSUER is the issuer itself: leave out /.well-known/ and the rest."
        )
    return Provider(issuer, client_id, secret, " ".join(dict.fromkeys(["openid", *scopes])), groups_claim)


def group_roles() -> list[GroupRole]:
    mapping = []
    for entry in filter(None, map(str.strip, re.split(r"[;\n]", environment.text("KB_OIDC_ROLES")))):
        found = GROUP_ROLE.fullmatch(entry)
        if not found or re.search(rf"=\s*{NAME}:({'|'.join(ROLES)})\b", found[1]):
            raise ImproperlyConfigured(
                f"In KB_OIDC_ROLES, “{entry}” must look like group=space:role, with semicolons between "
                f"entries. The roles are {', '.join(ROLES)}."
            )
        mapping.append(GroupRole(found[1], found[2].lower(), cast(Role, found[3])))
    return mapping


def lapses_after() -> timedelta:
    days = environment.number("KB_OIDC_LAPSE_DAYS", 7)
    if not 1 <= days <= MAX_DAYS:
        raise ImproperlyConfigured(f"KB_OIDC_LAPSE_DAYS must be from 1 to {MAX_DAYS}.")
    return timedelta(days)


def allows_passwords(sso: Provider | None) -> bool:
    allowed = environment.choice("KB_PASSWORDS", ("on", "off"), "on") == "on"
    if not (allowed or sso):
        raise ImproperlyConfigured("KB_PASSWORDS=off needs single sign-on. Set KB_OIDC_ISSUER.")
    return allowed
