"""Which version of its docs a Docusaurus site serves by default, and which one a file belongs to."""

import json
import posixpath
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from kbportal.importing.sites.config_files import read_with
from kbportal.importing.sites.docusaurus_settings import docs_plugins_in, folder_of
from kbportal.importing.sites.javascript import Group, string
from kbportal.importing.trees import Tree


class Version(NamedTuple):
    name: str
    # Where its files are, in the project.
    folder: PurePosixPath
    # The language of a translation.
    locale: str


class Versions:
    """Those of one docs plugin."""

    def __init__(self, tree: Tree, project: PurePosixPath, options: Group) -> None:
        plugin = string(options.get("id") or []) or "default"
        before, after = ("", "") if plugin == "default" else (f"{plugin}_", f"-{plugin}")
        file = project / f"{before}versions.json"
        names = [*(read_with(tree, file, _names) if tree.has(file) else []), "current"]
        if only := _inner(options, "onlyIncludeVersions"):
            names = [name for name in names if [name] in only.parts] or names
        last, disabled = options.get("lastVersion"), options.get("disableVersioning")
        self.default = "current" if disabled == ["true"] else string(last or []) or names[0]
        self.is_certain = last is None or string(last) is not None or len(names) == 1
        own = _inner(_inner(options, "versions"), self.default)
        # What the default version adds to the plugin's route.
        self.route = (own and string(own.get("path") or [])) or ""
        self.folder = posixpath.normpath(folder_of(options) or "docs")
        self._folders = re.compile(
            rf"(?:{re.escape(self.folder)}|{re.escape(before)}versioned_docs/version-(?P<name>[^/]+)"
            rf"|i18n/(?P<locale>[^/]+)/docusaurus-plugin-content-docs{re.escape(after)}"
            r"/(?:current|version-(?P<translated>[^/]+)))(?=/)"
        )

    def of(self, page: PurePosixPath) -> Version | None:
        if not (found := self._folders.match(str(page))):
            return None
        name = found["name"] or found["translated"] or "current"
        return Version(name, PurePosixPath(found[0]), found["locale"] or "")


def versions_of(tree: Tree, config: PurePosixPath) -> list[Versions]:
    plugins = read_with(tree, config, docs_plugins_in)
    if all(options.get("id") for options in plugins):
        plugins.append(Group("{"))
    return [Versions(tree, config.parent, options) for options in plugins]


def _names(content: bytes) -> list[str]:
    if not isinstance(names := json.loads(content), list):
        raise ValueError
    return [str(name) for name in names]


def _inner(options: Group | None, key: str) -> Group | None:
    value = options and options.get(key)
    return value[0] if value and isinstance(value[0], Group) else None
