import re
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from pathspec import GitIgnoreSpec

from kbportal.importing.items import Unreadable
from kbportal.importing.sites.config_files import first_of, folder_named, read_settings
from kbportal.importing.sites.site import Site
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, listed, says_no, word


class MkDocs(Site):
    date_schedules = False
    has_bare_front_matter = True

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not (file := first_of(tree, folder, "mkdocs.yml", "mkdocs.yaml")):
            return None
        settings = read_settings(tree, file)
        if "inherit" in settings and tree.has(parent := folder_named(folder, settings["inherit"], "")):
            settings = read_settings(tree, parent) | settings
        content = folder_named(folder, settings.get("docsdir"), "docs")
        return cls(tree, content, settings) if tree.has(content) else None

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        return ""

    @cached_property
    def _unpublished(self) -> dict[str, GitIgnoreSpec]:
        return {
            "exclude_docs": _patterns(["/templates/", *listed(self.settings.get("excludedocs"))]),
            "draft_docs": _patterns(listed(self.settings.get("draftdocs"))),
        }

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        for setting, patterns in self._unpublished.items():
            if patterns.match_file(page):
                return f"MkDocs leaves it out, by “{setting}”."
        return super()._leaves_out(page, values)

    def _address(self, page: PurePosixPath, values: Named) -> str:
        if page.stem in ("index", "README"):
            return "/".join([*page.parent.parts, ""])
        return f"{page.with_suffix('')}{'.html' if says_no(self.settings.get('usedirectoryurls')) else '/'}"


def _patterns(texts: list[object]) -> GitIgnoreSpec:
    lines = (re.split(r"\s#", line)[0].strip() for text in texts for line in word(text).splitlines())
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        raise Unreadable("A pattern in its site's mkdocs.yml is not valid. Correct that file.") from None
