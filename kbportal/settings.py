"""Everything is set by the KB_ environment variables, and none of them is needed."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from governance.rules.fields import MAX_REQUEST_BYTES
from kbportal import data_folder, environment, logs
from kbportal.mail.configuration import mail_settings
from kbportal.sso import configuration as sso

DATA_DIR = data_folder.prepare(
    Path(environment.text("KB_DATA_DIR", platformdirs.user_data_dir("kbportal"))).expanduser()
)
CONFIGURED_BASE_URL = environment.origin("KB_BASE_URL", "https://kb.example.com")
BASE_URL = CONFIGURED_BASE_URL or data_folder.last_address(DATA_DIR)
SECRET_KEY = environment.text("KB_SECRET_KEY") or data_folder.secret_key(DATA_DIR)
DATABASE_URL = environment.url(
    "KB_DATABASE_URL", ("postgresql", "postgres", "sqlite"), "postgresql://user:password@host/name"
)
REDIS_URL = environment.redis_url("KB_REDIS_URL")
CHROMA_URL = environment.origin("KB_CHROMA_URL", "http://host:8000")
# Blank for the default, which `retrieval.index.embedding` names.
EMBEDDING_MODEL = environment.text("KB_EMBEDDING_MODEL")
RETRIEVER = environment.text("KB_RETRIEVER", "retrieval.retrievers.Hybrid")
SEARCH_INDEX = "retrieval.index.storing"
METRICS_TOKEN = environment.text("KB_METRICS_TOKEN")
# For each token; 0 is no limit.
TOKEN_REQUESTS_PER_MINUTE = environment.number("KB_TOKEN_REQUESTS_PER_MINUTE", 60_000)
MAIL = mail_settings(*map(environment.text, ("KB_EMAIL_URL", "KB_EMAIL_FROM", "KB_DIGEST_HOUR")))
WEBHOOK_NETWORKS = environment.networks("KB_WEBHOOK_NETWORKS")
SSO = sso.provider()
SSO_ROLES = sso.group_roles()
SSO_LAPSES_AFTER = sso.lapses_after()
PASSWORDS = sso.allows_passwords(SSO)
# How long the resolver's counts gather in memory, sparing each request a write. 0 writes them at once.
TALLY_FLUSH_SECONDS = 2.0

DEBUG = False
USE_I18N = False
TIME_ZONE = "UTC"
ROOT_URLCONF = "kbportal.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "template_partials",
    "governance",
    "retrieval",
    "kbportal",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "kbportal.api.shortcut.straight_to_the_api",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

DATABASES: dict[str, dict[str, Any]] = {
    "default": environ.Env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "kbportal.sqlite3"}
}
DATABASES["default"]["CONN_MAX_AGE"] = None
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a reader fails at once when it cannot become the writer.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # FULL: what was acknowledged survives a power cut. secure_delete: redacted text leaves the file.
        # cache_size is in KiB, for each thread.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA cache_size=-8000"
        ),
    }
else:
    DATABASES["default"]["ENGINE"] = "kbportal.postgresql"
    # So that no request fails on a connection from before PostgreSQL restarted.
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        # Keeps the plans of `Prepared` queries. Django's own cursor never prepares.
        "prepare_threshold": 2,
        "keepalives_idle": 20,
        "tcp_user_timeout": 30_000,
        **DATABASES["default"].get("OPTIONS", {}),
    }

# A wheel carries these two folders inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "kbportal.templatetags.ui",
                "kbportal.templatetags.untrusted",
                "kbportal.templatetags.words",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "governance.Actor"
AUTH_PASSWORD_VALIDATORS: list[dict[str, Any]] = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
CSRF_FAILURE_VIEW = "kbportal.pages.failures.bad_token"

_base = urlsplit(BASE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _base.hostname or ""]
CSRF_TRUSTED_ORIGINS = [f"{_base.scheme}://{_base.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _base.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _base.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES

LOGGING = logs.configuration(environment.choice("KB_LOG_LEVEL", ("info", "warning", "error"), "warning"))

environment.refuse_misspellings()
