import posixpath
from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.sites.settings import first_of
from kbportal.importing.sites.site import Site
from kbportal.importing.titles import POST_DATE, without_order
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, word

_CONFIGS = [f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs", "mts")]


class Docusaurus(Site):
    """Its settings are a program, so only its defaults are known."""

    date_schedules = False
    # Whether `content` is the whole project, rather than its docs folder.
    is_project = False

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not first_of(tree, folder, *_CONFIGS):
            return None
        if tree.base.is_relative_to(folder) and tree.base != folder:
            return cls(tree, folder / tree.base.relative_to(folder).parts[0])
        site = cls(tree, folder)
        site.is_project = True
        return site

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        if any(name.startswith("_") for name in page.parts):
            return "Docusaurus publishes no file or folder whose name starts with “_”."
        is_code = page.parts[0] in ("build", "static", "src") and not page.is_relative_to("src/pages")
        if self.is_project and (is_code or len(page.parts) == 1):
            return "It is outside its site's folders of pages."
        return ""

    def _address(self, page: PurePosixPath, values: Named) -> str:
        section = ""
        if self.is_project and page.is_relative_to("src/pages"):
            page = page.relative_to("src/pages")
        elif self.is_project:
            section, page = page.parts[0], page.relative_to(page.parts[0])
        folder = "/".join(map(without_order, page.parent.parts))
        name = word(values.get("slug"))
        if not name and page.stem.lower() not in ("index", "readme", page.parent.name.lower()):
            name = word(values.get("id")) or without_order(page.stem)
        address = posixpath.normpath(posixpath.join("/", folder, name)) + ("" if name or not folder else "/")
        if "blog" in (section, self.content.name):
            address = POST_DATE.sub(r"\1/\2/\3/", address)
        return section + address
