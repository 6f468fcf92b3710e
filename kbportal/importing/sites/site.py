"""A folder of Markdown whose tool is not known. Each known tool changes some of these rules."""

import re
from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.records import joined
from kbportal.importing.titles import INDEXES
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, word

_NEVER_PAGES = {"_drafts", "_includes", "_layouts", "_site", "_partials", "_snippets", "_templates"}


class Site:
    # Whether a `date` in the future keeps a page unpublished.
    date_schedules = True
    has_bare_front_matter = False

    def __init__(self, tree: Tree, content: PurePosixPath, settings: Named | None = None) -> None:
        self.tree = tree
        # The folder that holds its pages.
        self.content = content
        self.settings = settings or {}

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        """The site whose settings are in this folder, if they are this tool's."""
        return None

    def covers(self, folder: PurePosixPath) -> bool:
        return folder.is_relative_to(self.content) or self.content.is_relative_to(folder)

    def leaves_out(self, path: PurePosixPath, values: Named) -> str:
        """Why the site does not publish this file, apart from its own marks."""
        if not path.is_relative_to(self.content):
            return f"It is outside its site's folder of pages, {self.content.name}."
        return self._leaves_out(path.relative_to(self.content), values)

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        """Why the site might not publish it."""
        is_partial = path.name.startswith("_") and not path.name.startswith("_index.")
        return "Its name starts with “_”, which most tools do not publish." if is_partial else ""

    def defaults(self, path: PurePosixPath) -> Named:
        """The front matter that it inherits."""
        return {}

    def url(self, prefix: str, path: PurePosixPath, values: Named) -> str:
        """`prefix` is the address of the imported folder, or of the site if all of that is imported."""
        base = self.tree.base
        if not prefix.startswith(("http://", "https://")) or "/blob/" in prefix:
            return joined(prefix, str(path.relative_to(base)))  # a repository, where a page is its file
        address = self._address(path.relative_to(self.content), values).lstrip("/")
        if base != self.content and base.is_relative_to(self.content):
            folder = self._address(base.relative_to(self.content) / "index.md", {})
            folder = re.sub(r"/index(?:\.html|/)?$", "", folder).strip("/")
            if prefix.rstrip("/").endswith(f"/{folder}"):
                return joined(prefix.rstrip("/").removesuffix(folder), address)
            address = address.removeprefix(f"{folder}/")
        return joined(prefix, address)

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        folder = next((name for name in page.parent.parts if name in _NEVER_PAGES), "")
        return f"It is in {folder}, which is not published." if folder else ""

    def _address(self, page: PurePosixPath, values: Named) -> str:
        slug = word(values.get("slug"))
        if own := word(values.get("permalink")) or (slug if slug.startswith("/") else ""):
            return own
        return "/".join([*page.parent.parts, slug or ("" if page.stem.lower() in INDEXES else page.stem)])
