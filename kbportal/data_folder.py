"""The folder that holds the database, the index and the secret key. Only its owner can read it."""

import os
import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

ADDRESS_FILE = "address"
RESERVE_FILE = "reserve"
RESERVE_BYTES = 4 * 2**20
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def prepare(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & stat.S_ISVTX:
            raise ImproperlyConfigured(
                f"{folder} is shared by all users. Set KB_DATA_DIR to a folder inside it."
            )
        folder.chmod(0o700)
        secret_key(folder)
        _fill_reserve(folder)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be used: {error.strerror}. KB_DATA_DIR names another."
        ) from None
    return folder.resolve()


def _fill_reserve(folder: Path) -> None:
    """Disk space that is kept for a start on a full disk: SQLite and Chroma must write a little even to read."""
    path = folder / RESERVE_FILE
    is_whole = path.exists() and path.stat().st_size >= RESERVE_BYTES
    if not is_whole and shutil.disk_usage(folder).free > 4 * RESERVE_BYTES:
        with suppress(OSError):
            path.write_bytes(os.urandom(RESERVE_BYTES))  # Some file systems store no zeros.


def use_reserve_if_full(folder: Path) -> None:
    """Half of what is left, as whatever filled the disk may take it before the next start."""
    path = folder / RESERVE_FILE
    if path.exists() and shutil.disk_usage(folder).free < RESERVE_BYTES // 4:
        os.truncate(path, path.stat().st_size // 2)


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
    return path.read_text()


def last_address(folder: Path) -> str:
    """Where the server last listened, so that the links which commands print lead to it."""
    path = folder / ADDRESS_FILE
    return (path.exists() and path.read_text()) or DEFAULT_ADDRESS


def note_address(folder: Path, address: str) -> None:
    with suppress(OSError):  # A full disk must not keep the server from answering reads.
        (folder / ADDRESS_FILE).write_text(address)
