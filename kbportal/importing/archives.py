"""A zip or tar archive, unpacked in memory. Nothing of it is ever written to disk."""

import gzip
import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from governance.errors import Invalid, Refusal, TooLarge
from governance.rules.screening import find_secret
from kbportal.importing.trees import storable_name, why_passed_over

SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
MAX_FILES = 20_000
MAX_UNPACKED_MIB = 128
_MAX_BYTES = MAX_UNPACKED_MIB * 2**20
_MAX_PATH, _MAX_DEPTH = 1000, 50
_ADVICE = "Leave images out, or use the command kbportal import"
_TOO_MANY = f"An archive holds at most {MAX_FILES:,} files and folders. {_ADVICE}"
_TOO_LARGE = f"An archive holds at most {MAX_UNPACKED_MIB} MiB once unpacked. {_ADVICE}"
_ZIP_ENTRY, _GZIP = b"PK\x01\x02", b"\x1f\x8b"
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class _Member(NamedTuple):
    name: str
    size: int
    # None for a folder.
    open: Callable[[], IO[bytes] | None] | None


def is_archive(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06", _GZIP)) or content[257:263] in (
        b"ustar\0",
        b"ustar ",
    )


def unpack(content: bytes) -> dict[str, bytes]:
    """Each file's content by its path. Every entry is checked before any is read."""
    try:
        members = []
        for member in _zip_members(content) if content.startswith(b"PK") else _tar_members(content):
            members.append(member)
            if len(members) > MAX_FILES:
                raise TooLarge.about("files", _TOO_MANY)
        if sum(member.size for member in members) > _MAX_BYTES:
            raise TooLarge.about("files", _TOO_LARGE)
        paths, top = [_path(member.name) for member in members], _top_folder(members)
        _check_count(paths)
        files = {}
        for member, path in zip(members, paths, strict=True):
            if member.open and path and (stream := member.open()):
                if (name := path.removeprefix(top)) in files:
                    raise _refused(path, "is in the archive twice")
                files[name] = stream.read(member.size)
    except _DAMAGE:
        raise Invalid.about("files", "The archive is damaged, or is neither a zip nor a tar.gz") from None
    return files


def _zip_members(content: bytes) -> Iterator[_Member]:
    # Counted first, as zipfile takes seconds to list the entries that fit in an upload.
    if content.count(_ZIP_ENTRY) > 2 * MAX_FILES:
        raise TooLarge.about("files", _TOO_MANY)
    archive = zipfile.ZipFile(io.BytesIO(content))
    for entry in archive.infolist():
        name = _zip_name(entry)
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise _not_a_file(name)
        # zipfile puts no bound on what the other methods unpack to.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _refused(name, "is encrypted, or packed in an unusual way. Make a plain zip")
        is_folder = name.endswith(("/", "\\"))
        yield _Member(name, entry.file_size, None if is_folder else partial(archive.open, entry))


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without setting the flag that says so."""
    try:
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _tar_members(content: bytes) -> Iterator[_Member]:
    if content.startswith(_GZIP):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise TooLarge.about("files", _TOO_LARGE)
    archive = tarfile.TarFile(fileobj=io.BytesIO(content), encoding="utf-8", errors="backslashreplace")
    for entry in archive:
        if not (entry.isfile() or entry.isdir()) or entry.size < 0:
            raise _not_a_file(entry.name)
        yield _Member(entry.name, entry.size, partial(archive.extractfile, entry) if entry.isfile() else None)
    # tarfile takes an archive that is cut between two files for whole, and a sync would retire the rest.
    if content[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise EOFError


def _path(name: str) -> str:
    parts = storable_name(name).replace("\\", "/").split("/")
    if name.startswith(("/", "\\")) or ".." in parts or name[1:3] in (":/", ":\\"):
        raise _refused(name, "leads out of the archive")
    if len(name) > _MAX_PATH or len(parts) > _MAX_DEPTH:
        raise _refused(name, "has too long a path")
    return "/".join(part for part in parts if part not in ("", "."))


def _check_count(paths: list[str]) -> None:
    """A path implies its folders, whether or not they have entries."""
    seen: set[str] = set()
    for path in paths:
        while path and path not in seen:
            seen.add(path)
            path = path.rpartition("/")[0]
        if len(seen) > MAX_FILES:
            raise TooLarge.about("files", _TOO_MANY)


def _top_folder(members: list[_Member]) -> str:
    """The folder that was packed, if it is all there is: its name, often a commit's, is no part of any key."""
    shown = [member for member in members if not why_passed_over(_path(member.name).partition("/")[0])]
    tops = {_path(member.name).partition("/")[0] for member in shown}
    is_packed = any(not member.open and _path(member.name) in tops for member in shown)
    is_plain = not any(member.name.startswith((".", "_")) for member in shown)
    return f"{tops.pop()}/" if len(tops) == 1 and is_packed and is_plain else ""


def _not_a_file(name: str) -> Refusal:
    advice = "Pack the files themselves (tar -h --hard-dereference)"
    return _refused(name, f"is a link, or not an ordinary file. {advice}")


def _refused(name: str, why: str) -> Refusal:
    shown = "An entry" if find_secret(name) else f"“{storable_name(name)[:200]}”"
    return Invalid.about("files", f"{shown} {why}")
