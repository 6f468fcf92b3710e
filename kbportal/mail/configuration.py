"""The mail settings, checked at start-up so that a mistake does not surface as mail that never comes."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465, "smtps": 465}
DEFAULT_DIGEST_HOUR = "7"
# It never repeats the value, which may hold a password.
URL_HELP = (
    "KB_EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587, with smtp, smtp+tls or smtp+ssl as its "
    "scheme, and any / ? # or @ in the password percent-encoded."
)


@dataclass(frozen=True)
class MailSettings:
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    starts_tls: bool
    uses_ssl: bool
    sender: str
    digest_hour: int


def mail_settings(url: str, sender: str, digest_hour: str = "") -> MailSettings | None:
    if not url:
        return None
    try:
        parts = urlsplit(url)
        port = parts.port or PORTS.get(parts.scheme, 0)
    except ValueError:
        raise ImproperlyConfigured(URL_HELP) from None
    if (
        parts.scheme not in PORTS
        or not parts.hostname
        or parts.path.strip("/")
        or parts.query
        or parts.fragment
    ):
        raise ImproperlyConfigured(URL_HELP)
    if "@" not in parseaddr(sender)[1] or not sender.isprintable():
        raise ImproperlyConfigured(
            "With KB_EMAIL_URL, set KB_EMAIL_FROM to an address such as kb@example.com."
        )
    hour = digest_hour or DEFAULT_DIGEST_HOUR
    if not hour.isdecimal() or int(hour) > 23:
        raise ImproperlyConfigured("KB_DIGEST_HOUR must be an hour from 0 to 23, in UTC.")
    return MailSettings(
        host=parts.hostname,
        port=port,
        user=unquote(parts.username or ""),
        password=unquote(parts.password or ""),
        starts_tls=parts.scheme == "smtp+tls",
        uses_ssl=parts.scheme in ("smtp+ssl", "smtps"),
        sender=sender,
        digest_hour=int(hour),
    )
