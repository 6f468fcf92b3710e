"""Counts by the minute, shared between processes.

A request only ever touches its own process's memory. One thread trades counts with Redis in the background,
so a Redis that is down or hanging delays nothing: each process then goes by what it has seen itself.
"""

import logging
import math
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import redis

log = logging.getLogger(__name__)

WINDOW_SECONDS = 60
SHARE_EVERY_SECONDS = 0.1
REDIS_TIMEOUT_SECONDS = 1


def impatient_redis(url: str) -> redis.Redis:
    return redis.from_url(
        url, socket_timeout=REDIS_TIMEOUT_SECONDS, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
    )


@dataclass(slots=True)
class _Window:
    ends_at: float
    count: int = 0
    unshared: int = 0


class Counters:
    def __init__(self, redis_url: str = "") -> None:
        self._guard = threading.Lock()
        self._windows: dict[str, _Window] = {}
        self._swept_at = 0.0
        self._has_news = threading.Event()
        if redis_url:
            threading.Thread(
                target=self._keep_sharing, args=[redis_url], name="counters", daemon=True
            ).start()

    def take(self, limits: Mapping[str, int]) -> int:
        """Counts one against every key and returns 0 or, if any is at its limit, the seconds to wait."""
        now = time.time()
        with self._guard:
            windows = [(self._window(key, now), limit) for key, limit in limits.items()]
            if full := [window.ends_at for window, limit in windows if window.count >= limit]:
                # Windows opened by a refused call are not kept, so refused calls cannot fill the memory.
                return math.ceil(max(full) - now)
            for key, (window, _) in zip(limits, windows, strict=True):
                self._windows[key] = window
                self._add(window, 1)
        return 0

    def give_back(self, keys: Iterable[str]) -> None:
        with self._guard:
            for window in filter(None, map(self._windows.get, keys)):
                self._add(window, -1)

    def _add(self, window: _Window, amount: int) -> None:
        window.count += amount
        window.unshared += amount
        if not self._has_news.is_set():
            self._has_news.set()

    def _window(self, key: str, now: float) -> _Window:
        if abs(now - self._swept_at) > WINDOW_SECONDS:
            self._windows = {name: each for name, each in self._windows.items() if _is_open(each, now)}
            self._swept_at = now
        window = self._windows.get(key)
        return window if window and _is_open(window, now) else _Window(now + WINDOW_SECONDS)

    def _keep_sharing(self, url: str) -> None:
        client, was_up = impatient_redis(url), True
        while self._has_news.wait():
            try:
                self._share(client)
                was_up = True
            except redis.RedisError:
                if was_up:
                    log.warning("Redis is not answering, so each process applies the rate limits by itself.")
                was_up = False
            time.sleep(SHARE_EVERY_SECONDS)

    def _share(self, client: redis.Redis) -> None:
        with self._guard:
            self._has_news.clear()
            news = [(key, each, each.unshared) for key, each in self._windows.items() if each.unshared]
            for _, window, _ in news:
                window.unshared = 0
        pipeline = client.pipeline()
        for key, window, amount in news:
            name, left = f"kbportal:rate:{key}", math.ceil((window.ends_at - time.time()) * 1000)
            pipeline.set(name, 0, nx=True, px=max(left, 1))
            pipeline.incrby(name, amount)
            pipeline.pttl(name)
        replies = pipeline.execute()
        with self._guard:
            for (_, window, _), total, left in zip(news, replies[1::3], replies[2::3], strict=True):
                # The larger, as a Redis that has restarted knows less than this process does.
                window.count = max(window.count, total + window.unshared)
                window.ends_at = min(window.ends_at, time.time() + left / 1000)


def _is_open(window: _Window, now: float) -> bool:
    """A clock that is set back must not stretch a window."""
    return now < window.ends_at <= now + WINDOW_SECONDS + 1
