"""Reads the KB_ variables. A bad one stops start-up, with a message that repeats no password."""

import os
from collections.abc import Collection
from difflib import get_close_matches
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

_asked_for: set[str] = set()


def text(name: str, default: str = "") -> str:
    _asked_for.add(name)
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, such as {default}.")
    return int(value)


def choice(name: str, choices: Collection[str], default: str) -> str:
    value = text(name, default).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of: {', '.join(choices)}.")
    return value


def url(name: str, schemes: Collection[str], example: str) -> str:
    value = text(name)
    try:
        parts = urlsplit(value)
        is_sound = parts.scheme in schemes and parts.port != 0 and "://" in value
    except ValueError:
        is_sound = False
    if value and not is_sound:
        raise ImproperlyConfigured(
            f"{name} must look like {example}. In a password, write / # ? @ as %2F %23 %3F %40."
        )
    return value


def redis_url(name: str) -> str:
    """With TLS, it says to verify the server, in words that both Celery and redis-py read. Celery would not."""
    address, _, query = url(name, ("redis", "rediss"), "redis://:password@host:6379/0").partition("?")
    is_tls = urlsplit(address).scheme == "rediss"
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} if is_tls else {}
    options |= parse_qsl(query)
    if is_tls:
        options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")
        if options["ssl_cert_reqs"] not in ("required", "optional", "none"):
            raise ImproperlyConfigured(f"In {name}, ssl_cert_reqs must be required, optional or none.")
    return f"{address}?{urlencode(options)}" if options else address


def origin(name: str, example: str) -> str:
    """An HTTP address with nothing after the host and port."""
    value = text(name).rstrip("/")
    try:
        parts = urlsplit(value)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        is_sound = is_sound and not (parts.path or parts.query or parts.fragment or "@" in parts.netloc)
    except ValueError:
        is_sound = False
    if value and not is_sound:
        raise ImproperlyConfigured(f"{name} must look like {example}, with no path and no password.")
    return value.lower()


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each) for each in text(name).replace(",", " ").split()]
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} must list addresses or networks, such as 10.2.0.0/24,127.0.0.1, and no host names."
        ) from None


def refuse_misspellings() -> None:
    """A misspelt KB_DATABASE_URL would otherwise put the data in a new SQLite file, silently."""
    for name in os.environ.keys() - _asked_for:
        if name.startswith("KB_") and (meant := get_close_matches(name, _asked_for, cutoff=0.9)):
            raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {meant[0]}?")
