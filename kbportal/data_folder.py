"""The folder that holds the database, the index and the secret key. Only its owner can read it."""

import secrets
from pathlib import Path

from filelock import FileLock

ADDRESS_FILE = "address"
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def prepare(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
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
    return path.read_text() if path.exists() else DEFAULT_ADDRESS
