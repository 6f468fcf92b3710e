"""Which site a file belongs to: the one whose settings are nearest above it."""

from pathlib import PurePosixPath

from kbportal.importing.items import Unreadable
from kbportal.importing.sites.docusaurus import Docusaurus
from kbportal.importing.sites.hugo import Hugo
from kbportal.importing.sites.jekyll import Jekyll
from kbportal.importing.sites.mkdocs import MkDocs
from kbportal.importing.sites.obsidian import Obsidian
from kbportal.importing.sites.site import Site
from kbportal.importing.trees import Tree

# Obsidian comes last, as it is also used to edit the others' folders.
_TOOLS: tuple[type[Site], ...] = (MkDocs, Docusaurus, Hugo, Jekyll, Obsidian)
# Files that give a tool away when its settings were not brought along.
_SIGNS: dict[str, type[Site]] = {
    "_category_.json": Docusaurus,
    "_category_.yml": Docusaurus,
    "_index.md": Hugo,
}


class Sites:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        names = {entry.rpartition("/")[2] for entry in tree.entries if isinstance(entry, str)}
        self._unconfigured = next((tool for name, tool in _SIGNS.items() if name in names), Site)(
            tree, tree.base
        )
        self._found: dict[PurePosixPath, Site | Unreadable | None] = {}

    def of(self, file: str) -> Site:
        site = None
        for folder in reversed((self._tree.base / file).parents):
            site = self._at(folder, site)
        return site or self._unconfigured

    def _at(self, folder: PurePosixPath, above: Site | None) -> Site | None:
        if folder not in self._found:
            # A theme's example site, say, is no more published than the folder that it lies in.
            is_inside = folder.is_relative_to(self._tree.base)
            is_unpublished = above and is_inside and above.leaves_out(folder / "index.md", {})
            try:
                self._found[folder] = above if is_unpublished else self._find(folder) or above
            except Unreadable as error:
                self._found[folder] = error
        found = self._found[folder]
        if isinstance(found, Unreadable):
            raise Unreadable(found.cause)
        return found

    def _find(self, folder: PurePosixPath) -> Site | None:
        base = self._tree.base
        site = next(filter(None, (tool.at(self._tree, folder) for tool in _TOOLS)), None)
        # A folder that was chosen although the site above has no use for it, such as runbooks/, stands alone.
        return None if site and folder in base.parents and not site.covers(base) else site
