"""Which pages a docusaurus.config file leaves out, and where it puts the rest, as far as its text says."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from kbportal.importing.sites.javascript import Group, objects, string

_FOLDERS = {"docs": "docs", "blog": "blog", "pages": "src/pages"}
_PLUGIN = re.compile(r"(?:(?:@docusaurus/plugin-)?content-)?(docs|blog|pages)")
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_MAX_PATTERNS = 1000
# Negations, extended globs and very long patterns.
_UNREAD = re.compile(r"[!(]|\A(?s:.){500}")


class Rule(NamedTuple):
    """Leaves out what is in `folder` and matches, or for `include` what does not."""

    folder: str
    setting: str
    # None if the program works them out.
    patterns: GitIgnoreSpec | None
    # False if it may be another plugin's, or another folder's.
    is_certain: bool = True

    def may_leave_out(self, page: PurePosixPath) -> bool:
        if not page.is_relative_to(self.folder):
            return False
        if self.patterns is None:
            return True
        inner = page.relative_to(self.folder)
        if self.is_certain:
            return self.patterns.match_file(inner) != (self.setting == "include")
        endings = ("/".join(inner.parts[start:]) for start in range(len(inner.parts)))
        return any(map(self.patterns.match_file, endings)) != (self.setting == "include")


def rules_in(content: bytes) -> list[Rule]:
    found = list(objects(content.decode("utf-8-sig", errors="replace")))
    rules = [rule for options in found for rule in _of_plugin(options)]
    # A preset's plugin that is turned off is often set up again by itself.
    set_up = {plugin[1] for options in found if (plugin := _PLUGIN.fullmatch(options.name))}
    for preset in (options for options in found if options.name.endswith("classic")):
        for name, folder in _FOLDERS.items():
            value = preset.get(name)
            if value == ["false"] and name not in set_up:
                rules.append(Rule(folder, f"{name}: false", GitIgnoreSpec.from_lines(["*"])))
            elif value not in (None, ["false"], ["undefined"]) and not (
                value and isinstance(value[0], Group)
            ):
                rules.append(Rule(folder, name, None, is_certain=False))
    return rules


def routes_in(content: bytes) -> dict[str, str]:
    """Where on the site each plugin's folder is served."""
    routes = {}
    for options in objects(content.decode("utf-8-sig", errors="replace")):
        if (plugin := _PLUGIN.fullmatch(options.name)) and (folder := folder_of(options)):
            route = string(options.get("routeBasePath") or [])
            routes[posixpath.normpath(folder)] = plugin[1] if route is None else route.strip("/")
    return routes


def docs_plugins_in(content: bytes) -> list[Group]:
    found = objects(content.decode("utf-8-sig", errors="replace"))
    return [options for options in found if _PLUGIN.fullmatch(options.name) and options.name.endswith("docs")]


def folder_of(options: Group) -> str | None:
    plugin, path = _PLUGIN.fullmatch(options.name), options.get("path")
    return plugin and (_FOLDERS[plugin[1]] if path is None else string(path))


def _of_plugin(options: Group) -> Iterator[Rule]:
    plugin, folder = _PLUGIN.fullmatch(options.name), folder_of(options)
    for setting in ("exclude", "include"):
        if (value := options.get(setting)) is None:
            continue
        patterns = _patterns(value)
        if plugin or (patterns and setting == "exclude"):
            yield Rule(
                posixpath.normpath(folder or "."), setting, patterns, bool(folder and patterns is not None)
            )


def _patterns(value: list[str | Group]) -> GitIgnoreSpec | None:
    if not (len(value) == 1 and isinstance(listed := value[0], Group) and listed.opening == "["):
        return None
    waiting = [string(part) for part in listed.parts if part and part != ["...", "GlobExcludeDefault"]]
    plain: list[str] = []
    while waiting:
        pattern = waiting.pop()
        if pattern is None or _UNREAD.search(pattern) or len(waiting) + len(plain) > _MAX_PATTERNS:
            return None
        if found := _ALTERNATIVES.search(pattern):
            waiting += [pattern.replace(found[0], each, 1) for each in found[1].split(",")]
        else:
            plain.append(f"/{pattern.removeprefix('./')}")
    try:
        return GitIgnoreSpec.from_lines(plain)
    except (ValueError, re.error):
        return None
