import posixpath
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.sites.config_files import first_of, read_with
from kbportal.importing.sites.docusaurus_settings import Rule, routes_in, rules_in
from kbportal.importing.sites.site import Site
from kbportal.importing.titles import POST_DATE, without_order
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, word

_CONFIGS = [f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs", "mts")]


class Docusaurus(Site):
    date_schedules = False
    # Whether `content` is the whole project, rather than its docs folder.
    is_project = False
    rules: Sequence[Rule] = ()
    routes: Mapping[str, str]

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not (file := first_of(tree, folder, *_CONFIGS)):
            return None
        is_part = tree.base.is_relative_to(folder) and tree.base != folder
        site = cls(tree, folder / tree.base.relative_to(folder).parts[0] if is_part else folder)
        site.is_project, site.rules = not is_part, read_with(tree, file, rules_in)
        site.routes = read_with(tree, file, routes_in)
        return site

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        if self.rules and (setting := self._excluding(path.relative_to(self.content), is_certain=False)):
            return (
                f"Docusaurus may leave it out, by a “{setting}” that only running its settings would settle."
            )
        return super().doubt(path, values)

    def _excluding(self, page: PurePosixPath, *, is_certain: bool) -> str:
        in_project = page if self.is_project else self.content.name / page
        found = (
            rule for rule in self.rules if rule.is_certain == is_certain and rule.may_leave_out(in_project)
        )
        return next((rule.setting for rule in found), "")

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        if any(name.startswith("_") for name in page.parts):
            return "Docusaurus publishes no file or folder whose name starts with “_”."
        if setting := self._excluding(page, is_certain=True):
            return f"Docusaurus leaves it out, by “{setting}”."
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
        return self.routes.get(section, section) + address
