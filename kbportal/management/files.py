"""How commands write their results: whole or not at all, and readable by their owner only."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from django.core.management import CommandError


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place to make a file or folder, which becomes `path` only if the block succeeds."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".kbportal-", dir=target.parent) as folder:
            draft = Path(folder, "unfinished")
            yield draft
            draft.chmod(0o700 if draft.is_dir() else 0o600)
            draft.replace(target)
    except OSError as error:
        raise CommandError(f"{path} could not be written, and is as it was: {error.strerror}.") from None


@contextmanager
def staged_file(path: Path) -> Iterator[BinaryIO]:
    with staged(path) as draft, draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
