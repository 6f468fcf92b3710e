"""The folder that holds the database, the index and the secret key. Only its owner can read it."""

import secrets
import stat
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

ADDRESS_FILE = "address"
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
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be used: {error.strerror}. KB_DATA_DIR names another."
        ) from None
    return folder.resolve()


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
