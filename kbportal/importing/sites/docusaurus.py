import posixpath
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.sites.config_files import first_of, read_with
from kbportal.importing.sites.docusaurus_settings import Rule, routes_in, rules_in
from kbportal.importing.sites.docusaurus_versions import Version, Versions, versions_of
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
    routes: Mapping[str, str] = {}
    versions: Sequence[Versions] = ()

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not (file := first_of(tree, folder, *_CONFIGS)):
            return None
        is_part = tree.base.is_relative_to(folder) and tree.base != folder
        site = cls(tree, folder / tree.base.relative_to(folder).parts[0] if is_part else folder)
        site.is_project, site.rules = not is_part, read_with(tree, file, rules_in)
        site.routes, site.versions = read_with(tree, file, routes_in), versions_of(tree, file)
        return site

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        if self.rules and (setting := self._excluding(path.relative_to(self.content), is_certain=False)):
            return (
                f"Docusaurus may leave it out, by a “{setting}” that only running its settings would settle."
            )
        if (found := self._version(path.relative_to(self.content))) and not found[0].is_certain:
            return "Docusaurus may serve another version, by a “lastVersion” that its settings work out."
        return super().doubt(path, values)

    def _in_project(self, page: PurePosixPath) -> PurePosixPath:
        return page if self.is_project else self.content.name / page

    def _version(self, page: PurePosixPath) -> tuple[Versions, Version] | None:
        page = self._in_project(page)
        return next(((each, version) for each in self.versions if (version := each.of(page))), None)

    def _is_chosen(self, version: Version) -> bool:
        """Whoever imports one version's own folder wants that version."""
        return not self.is_project and self.tree.base.is_relative_to(self.content.parent / version.folder)

    def _excluding(self, page: PurePosixPath, *, is_certain: bool) -> str:
        in_project = self._in_project(page)
        if versioned := self._version(page):
            in_project = versioned[0].folder / in_project.relative_to(versioned[1].folder)
        found = (
            rule for rule in self.rules if rule.is_certain == is_certain and rule.may_leave_out(in_project)
        )
        return next((rule.setting for rule in found), "")

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        if any(name.startswith("_") for name in page.parts):
            return "Docusaurus publishes no file or folder whose name starts with “_”."
        if setting := self._excluding(page, is_certain=True):
            return f"Docusaurus leaves it out, by “{setting}”."
        if found := self._version(page):
            versions, version = found
            if version.name != versions.default and not self._is_chosen(version):
                return f"It is of version “{version.name}”, which its site does not serve by default."
        is_code = page.parts[0] in ("build", "static", "src") and not page.is_relative_to("src/pages")
        if self.is_project and (is_code or len(page.parts) == 1):
            return "It is outside its site's folders of pages."
        return ""

    def _address(self, page: PurePosixPath, values: Named) -> str:
        section = route = ""
        if found := self._version(page):
            versions, version = found
            page = self._in_project(page).relative_to(version.folder)
            if self.is_project:
                parts = (version.locale, self.routes.get(versions.folder, "docs"), versions.route.strip("/"))
                route = "/".join(filter(None, parts))
        elif self.is_project and page.is_relative_to("src/pages"):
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
        return (self.routes.get(section, section) if section else route) + address
