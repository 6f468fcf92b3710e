"""The authorisation code flow. Authlib checks the state, the nonce, the signature, the issuer and the audience."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from joserfc.errors import JoseError
from requests.exceptions import SSLError

from governance.actions.enrolment import check_address
from governance.errors import Forbidden, Invalid, Unavailable
from governance.rules.sso import Identity
from kbportal.sso.configuration import Provider

TIMEOUT_SECONDS = 5
MAX_SUBJECT_LENGTH = 255


@cache
def _client(provider: Provider) -> Any:
    """It keeps the provider's description and keys, and fetches the keys again when it meets a new one."""
    return OAuth().register(
        "sso",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


def begin(request: HttpRequest) -> tuple[str, str]:
    """Returns the address at the provider, and the state that the browser will come back with."""
    path = reverse("sso_callback")
    callback = settings.BASE_URL + path if settings.CONFIGURED_BASE_URL else request.build_absolute_uri(path)
    with _as_refusals():
        made = _client(settings.SSO).create_authorization_url(callback)
    _client(settings.SSO).save_authorize_data(request, redirect_uri=callback, **made)
    return made["url"], made["state"]


def finish(request: HttpRequest) -> Identity:
    provider = settings.SSO
    assert provider is not None
    with _as_refusals():
        token = _client(provider).authorize_access_token(request)
        # Authlib adds this key only after checking an ID token, but a reply without one could bring its own.
        if "id_token" not in token:
            raise Forbidden("The provider sent no ID token.")
        claims = token["userinfo"]
        # Some providers keep the ID token short, and give the groups only when asked.
        lacks_groups = settings.SSO_ROLES and provider.groups_claim not in claims
        if lacks_groups and "userinfo_endpoint" in _client(provider).server_metadata:
            claims = {**_client(provider).userinfo(token=token), **claims}
    return _identity(provider, claims)


def _identity(provider: Provider, claims: Mapping[str, Any]) -> Identity:
    subject, groups = _text(claims, "sub"), claims.get(provider.groups_claim) or []
    if not 0 < len(subject) <= MAX_SUBJECT_LENGTH:
        raise Forbidden("The provider did not say who you are.")
    # Taking this for "no groups" would end all the person's roles.
    if settings.SSO_ROLES and provider.groups_claim in claims.get("_claim_names", ()):
        raise Forbidden(
            "You are in more groups than the provider will list. It must send only those used here."
        )
    email = _text(claims, "email") if claims.get("email_verified") is True else ""
    try:
        check_address(email)
    except Invalid:
        email = ""
    name = _text(claims, "preferred_username") or _text(claims, "email") or _text(claims, "name")
    listed = groups if isinstance(groups, list) else [groups]
    return Identity(provider.issuer, subject, name, email, {str(group) for group in listed})


def _text(claims: Mapping[str, Any], name: str) -> str:
    value = claims.get(name)
    return value if isinstance(value, str) and value.isprintable() else ""


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        # The code alone: a description can come from the address bar, and so from anyone.
        code = str(error.error)
        code = code if code.isidentifier() and len(code) < 40 else "unknown"
        hint = " KB_OIDC_ISSUER must be exactly the provider's issuer." if "issuer" in code else ""
        raise Forbidden(f"The sign-on was refused, or could not be verified ({code}).{hint}") from None
    except SSLError:
        raise Unavailable(
            "The TLS connection to the provider failed. If its certificate is from a private authority, "
            "the operator must name that in REQUESTS_CA_BUNDLE."
        ) from None
    except OSError:  # Every failure of `requests` is one, a reply that is not JSON included.
        raise Unavailable("The provider at KB_OIDC_ISSUER did not answer as it should. Try again.") from None
