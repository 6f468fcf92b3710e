"""The threads that answer requests, each with a database connection of its own.

Writers wait for one another, so they have threads apart: however many wait, readers find theirs free.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

READERS = 12
WRITERS = 6


class Threads:
    def __init__(self, readers: int = READERS) -> None:
        self._readers = ThreadPoolExecutor(readers, "reader")
        self._writers = ThreadPoolExecutor(WRITERS, "writer")

    def run(self, work: Callable[[], Result], *, writes: bool = False) -> Awaitable[Result]:
        return asyncio.get_running_loop().run_in_executor(self._writers if writes else self._readers, work)
