"""A site's settings file. Only a few settings matter here, and no text of it is ever stored or shown."""

import json
import posixpath
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar

import yaml

from kbportal.importing.items import Unreadable
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, named, word

T = TypeVar("T")

_MAX_BYTES = 512 * 1024
# tomllib needs time and memory in the square of a dotted name's length.
_MAX_DOTS = 2000


def first_of(tree: Tree, folder: PurePosixPath, *names: str) -> PurePosixPath | None:
    return next((folder / name for name in names if tree.has(folder / name)), None)


def folder_named(folder: PurePosixPath, setting: object, default: str) -> PurePosixPath:
    """A setting cannot lead out of the tree."""
    return PurePosixPath(posixpath.normpath(f"/{folder}/{word(setting) or default}").lstrip("/"))


def read_settings(tree: Tree, path: PurePosixPath) -> Named:
    return read_with(tree, path, lambda content: named(_parsed(path.suffix, content)))


def read_with(tree: Tree, path: PurePosixPath, parse: Callable[[bytes], T]) -> T:
    try:
        with tree.open(path) as stream:
            content = stream.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise ValueError
        return parse(content)
    except (OSError, Unreadable, ValueError, RecursionError, yaml.YAMLError):
        raise Unreadable(
            f"Its site's {path.name} cannot be read, and may say that it is not published. Correct that file."
        ) from None


def _parsed(suffix: str, content: bytes) -> object:
    if suffix == ".json":
        return json.loads(content)
    if suffix == ".toml":
        if any(line.count(b".") > _MAX_DOTS for line in content.splitlines()):
            raise ValueError
        return tomllib.loads(content.decode("utf-8-sig"))
    # This loader builds only text, lists and objects, and passes over tags such as MkDocs' !!python/name.
    return yaml.load(content, Loader=yaml.BaseLoader)
