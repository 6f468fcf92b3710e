"""A folder's files, on disk or in memory."""

import io
import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

from kbportal.importing.items import Problem, Skipped, Unreadable

# How far above a folder its site's settings are looked for.
_LEVELS_ABOVE = 4
_HIDDEN = "It is hidden."
_PACKAGES = "It holds installed packages."


class Tree(Protocol):
    """Paths start above the imported folder, where that can be seen. The folder itself is at `base`."""

    base: PurePosixPath
    # The paths within the folder, in order of name, and whatever is there that is not read.
    entries: list[str | Skipped | Problem]

    def has(self, path: PurePosixPath) -> bool: ...

    def open(self, path: PurePosixPath) -> IO[bytes]: ...


class DiskTree:
    def __init__(self, folder: Path) -> None:
        self._root = self._top = Path(os.path.realpath(folder))
        for _ in range(_LEVELS_ABOVE):
            if not os.path.lexists(self._top / ".git"):
                self._top = self._top.parent
        self.base = PurePosixPath(self._root.relative_to(self._top).as_posix())
        self._files: dict[PurePosixPath, Path] = {}
        self.entries = list(self._walk())

    def has(self, path: PurePosixPath) -> bool:
        return path in self._files or os.path.lexists(self._top / path)

    def open(self, path: PurePosixPath) -> IO[bytes]:
        return open_file(self._files.get(path) or self._top / path)

    def _walk(self) -> Iterator[str | Skipped | Problem]:
        unlisted: list[OSError] = []
        for parent, folders, files in os.walk(self._root, onerror=unlisted.append):
            for name in [*sorted(files), *sorted(folders)]:
                path = Path(parent, name)
                file, why = self._name(path), why_passed_over(name)
                if not why and os.path.islink(path):  # noqa: PTH114 (Path's method raises where access is denied)
                    why = self._why_not_followed(path, is_folder=name in folders)
                if why:
                    yield Skipped(f"{file}:1", why)
                elif name not in folders:
                    self._files[self.base / file] = path
                    yield file
            folders[:] = sorted(name for name in folders if not why_passed_over(name))
        for error in unlisted:
            cause = f"The folder cannot be read: {error.strerror}."
            yield Problem(f"{self._name(Path(error.filename))}:1", cause, None)

    def _name(self, path: Path) -> str:
        return name_on_disk(path.relative_to(self._root).as_posix())

    def _why_not_followed(self, link: Path, *, is_folder: bool) -> str:
        if is_folder:
            return "It is a link to a folder, which is not followed."
        is_inside = Path(os.path.realpath(link)).is_relative_to(self._root)
        return "" if is_inside else "It is a link that leads out of the folder."


class MemoryTree:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.base = PurePosixPath()
        self._files = {PurePosixPath(name): content for name, content in files.items()}
        self._folders = {folder for path in self._files for folder in path.parents}
        in_order = sorted(self._files, key=lambda path: (path.parent.parts, path.name))
        self.entries = list(dict.fromkeys(map(self._entry, in_order)))

    def has(self, path: PurePosixPath) -> bool:
        return path in self._files or path in self._folders

    def open(self, path: PurePosixPath) -> IO[bytes]:
        if path not in self._files:
            raise Unreadable("This is not an ordinary file.")
        return io.BytesIO(self._files[path])

    @staticmethod
    def _entry(path: PurePosixPath) -> str | Skipped | Problem:
        for depth, name in enumerate(path.parts, 1):
            if why := why_passed_over(name):
                return Skipped(f"{'/'.join(path.parts[:depth])}:1", why)
        return str(path)


def why_passed_over(name: str) -> str:
    return (
        _HIDDEN if name.startswith(".") or name == "__MACOSX" else _PACKAGES if name == "node_modules" else ""
    )


def open_file(path: Path) -> IO[bytes]:
    if path.exists() and not path.is_file():  # opening a pipe would wait for ever
        raise Unreadable("This is not an ordinary file.")
    return path.open("rb")


def name_on_disk(name: str) -> str:
    """Names are read as UTF-8 whatever the locale, so that a scheduled import finds the same ids."""
    return storable_name(os.fsencode(name).decode(errors="backslashreplace"))


def storable_name(name: str) -> str:
    """It is also the same on macOS, which decomposes accents."""
    return unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode().replace("\0", r"\0")
