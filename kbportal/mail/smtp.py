"""Django's SMTP backend, with a log-in for names and passwords beyond ASCII, which smtplib cannot send."""

from base64 import b64encode
from smtplib import SMTP, SMTPAuthenticationError

from django.core.mail.backends.smtp import EmailBackend

from kbportal.mail.configuration import MailSettings

TIMEOUT_SECONDS = 15
GO_ON, LOGGED_IN = 334, 235


class Backend(EmailBackend):
    def __init__(self, server: MailSettings) -> None:
        self._server = server
        self._is_ascii = (server.user + server.password).isascii()
        super().__init__(
            server.host,
            server.port,
            server.user if self._is_ascii else "",
            server.password,
            use_tls=server.starts_tls,
            use_ssl=server.uses_ssl,
            timeout=TIMEOUT_SECONDS,
        )

    def open(self) -> bool | None:
        is_new = super().open()
        if is_new and self.connection and not self._is_ascii:
            _log_in_with_utf8(self.connection, self._server.user, self._server.password)
        return is_new


def _log_in_with_utf8(smtp: SMTP, user: str, password: str) -> None:
    smtp.ehlo_or_helo_if_needed()
    is_plain = "PLAIN" in smtp.esmtp_features.get("auth", "").upper().split()
    code, words = smtp.docmd("AUTH", "PLAIN" if is_plain else "LOGIN")
    for answer in [f"\0{user}\0{password}"] if is_plain else [user, password]:
        if code == GO_ON:
            code, words = smtp.docmd(b64encode(answer.encode()).decode())
    if code != LOGGED_IN:
        raise SMTPAuthenticationError(code, words)
