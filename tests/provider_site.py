"""Django OAuth Toolkit as an OpenID Connect provider: `python provider_site.py PORT FOLDER`.

It shares no protocol code with kbportal's client, and insists on PKCE, the client's secret and its address.
"""

import json
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import include, path
from jwcrypto.jwk import JWK

port, folder = sys.argv[1:]
settings.configure(
    SECRET_KEY="only for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    TIME_ZONE="UTC",
    LOGIN_URL="/login",
    STATIC_URL="/static/",
    SESSION_COOKIE_NAME="provider",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/provider.sqlite3"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")),
        "oauth2_provider",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_ISS_ENDPOINT": f"http://127.0.0.1:{port}",
        "OIDC_RSA_PRIVATE_KEY": JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode(),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
        "PKCE_REQUIRED": True,
        "SCOPES": dict.fromkeys(("openid", "profile", "email"), ""),
        # Tests move kbportal's clock on, and not this one.
        "ID_TOKEN_EXPIRE_SECONDS": 30 * 86400,
        "ACCESS_TOKEN_EXPIRE_SECONDS": 30 * 86400,
    },
)
django.setup()

from django.contrib.auth import login  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from oauth2_provider.models import Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402

CLAIMS = {}


class Validator(OAuth2Validator):
    oidc_claim_scope = None

    def get_additional_claims(self, request):
        claims = CLAIMS.get(request.user.username, {})
        return {**{name: claims[name] for name in claims if name != "userinfo"}, "sub": request.user.username}

    def get_userinfo_claims(self, request):
        return super().get_userinfo_claims(request) | CLAIMS[request.user.username].get("userinfo", {})


def register(request):
    client = Application.objects.create(
        client_secret="a secret for tests",
        client_type="confidential",
        authorization_grant_type="authorization-code",
        redirect_uris=request.POST["redirect_uri"],
        algorithm="RS256",
        skip_authorization=True,
    )
    return JsonResponse({"client_id": client.client_id, "client_secret": "a secret for tests"})


def set_claims(request, subject):
    CLAIMS[subject] = json.loads(request.body)
    return HttpResponse()


def log_in(request):
    if request.method == "GET":
        return HttpResponse('<form method="post"><input name="subject"><button>Sign on</button></form>')
    login(request, User.objects.get_or_create(username=request.POST["subject"])[0])
    return redirect(request.GET["next"])


urlpatterns = [
    path("clients", register),
    path("people/<subject>", set_claims),
    path("login", log_in),
    path("", include("oauth2_provider.urls")),
]
call_command("migrate", verbosity=0, skip_checks=True)
call_command("runserver", f"127.0.0.1:{port}", use_reloader=False, skip_checks=True)
