"""Django's backend, with our session settings, a cheaper health check and a limit on waiting."""

import selectors
import time
from typing import Any

from django.db.backends.postgresql import base

from kbportal.postgresql.watchdog import watchdog_for

# Set once connected, as a pooler refuses them at start-up. Any that KB_DATABASE_URL sets is left alone.
# jit: a capped count looks costly to the planner, which would compile it for longer than it runs.
SESSION_SETTINGS = """
    SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
        ('lock_timeout', '60s'), ('tcp_keepalives_idle', '20'), ('tcp_keepalives_interval', '5'), ('jit', 'off')
    ) AS ours (name, wanted) USING (name) WHERE source <> 'client'
"""
PING_EVERY_SECONDS = 5


class DatabaseWrapper(base.DatabaseWrapper):
    _pinged_at = 0.0

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connect = super().get_new_connection
        return watchdog_for(conn_params).watch(lambda: connect(conn_params))

    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(SESSION_SETTINGS)

    def is_usable(self) -> bool:
        """Asked before every request. A server that ends a connection says so, which needs no round trip."""
        if time.monotonic() - self._pinged_at < PING_EVERY_SECONDS and self._is_quiet():
            return True
        self._pinged_at = time.monotonic()
        return super().is_usable()

    def _is_quiet(self) -> bool:
        if self.connection is None or self.connection.closed:
            return False
        with selectors.PollSelector() as selector:
            selector.register(self.connection.fileno(), selectors.EVENT_READ)
            return not selector.select(0)
