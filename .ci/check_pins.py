"""Checks that requirements.txt pins what pyproject.toml needs, and nothing else.

It reads the installed packages and asks no registry, so a newly published version cannot fail it.
"""

import sys
import tomllib
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def applying(lines: Iterable[str], extras: Iterable[str] = ()) -> Iterator[Requirement]:
    for wanted in map(Requirement, lines):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield wanted


def faults() -> Iterator[str]:
    lines = [line for line in Path("requirements.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in applying(lines)}
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    waiting = [wanted for group in groups for wanted in applying(group)]
    seen: set[Requirement] = set()
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        pinned = pins.get(canonicalize_name(wanted.name))
        if pinned and wanted.specifier.contains(pinned, prereleases=True):
            waiting += applying(metadata.requires(wanted.name) or [], wanted.extras)
        else:
            yield f"{wanted} is needed, and the pin is {pinned or 'missing'}"
    for name in sorted(pins.keys() - {canonicalize_name(wanted.name) for wanted in seen}):
        yield f"{name} is pinned, and nothing needs it"


if found := list(faults()):
    sys.exit("\n".join([*found, "Run make requirements."]))
print("requirements.txt agrees with pyproject.toml.")
