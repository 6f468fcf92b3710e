"""Ends the wait for a PostgreSQL that is paused or frozen, whose kernel still keeps every connection open.

A statement may rightly take minutes, so it has no time limit. While one is running, the server is instead
asked on a new connection whether it still answers.
"""

import os
import selectors
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.errors import ConnectionTimeout
from psycopg.pq import TransactionStatus

CHECK_EVERY_SECONDS = 1

Connection = psycopg.Connection[Any]


class Watchdog:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._guard = threading.Lock()
        self._connections: WeakSet[Connection] = WeakSet()
        self._is_silent = False
        threading.Thread(target=self._keep_checking, name="watchdog", daemon=True).start()

    def watch(self, connect: Callable[[], Connection]) -> Connection:
        """Fails at once while the server is silent, so that requests do not queue up behind time-outs."""
        if self._is_silent:
            raise ConnectionTimeout("the server is not answering")
        try:
            connection = connect()
        except ConnectionTimeout:
            self._is_silent = True
            raise
        with self._guard:
            self._connections.add(connection)
        return connection

    def _keep_checking(self) -> None:
        while True:
            busy_before = self._busy()
            time.sleep(CHECK_EVERY_SECONDS)
            if self._is_silent or busy_before & self._busy():
                self._is_silent = not self._answers()
            if self._is_silent:
                self._disconnect()

    def _busy(self) -> set[Connection]:
        with self._guard:
            return {c for c in self._connections if c.pgconn.transaction_status == TransactionStatus.ACTIVE}

    def _answers(self) -> bool:
        """A refusal is an answer too. The query is for a pooler, which accepts connections by itself."""
        try:
            with closing(psycopg.connect(**self._parameters)) as probe, selectors.PollSelector() as selector:
                probe.pgconn.send_query(b"SELECT 1")
                selector.register(probe.fileno(), selectors.EVENT_READ)
                return bool(selector.select(float(self._parameters["connect_timeout"]) or None))
        except psycopg.Error as error:
            return not isinstance(error, ConnectionTimeout)

    def _disconnect(self) -> None:
        """Shutting a socket down wakes the thread that waits on it, with an error."""
        with self._guard:
            connections, self._connections = list(self._connections), WeakSet()
        for connection in connections:
            with suppress(psycopg.Error, OSError), socket.socket(fileno=os.dup(connection.fileno())) as copy:
                copy.shutdown(socket.SHUT_RDWR)


_watchdogs: dict[object, Watchdog] = {}
_creating = threading.Lock()


def watchdog_for(parameters: dict[str, Any]) -> Watchdog:
    key = tuple(parameters.get(name) for name in ("host", "port", "dbname"))
    with _creating:
        if key not in _watchdogs:
            _watchdogs[key] = Watchdog(parameters)
        return _watchdogs[key]
