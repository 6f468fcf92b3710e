from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.sites.config_files import read_settings
from kbportal.importing.sites.site import Site
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, listed, says_yes, word


class Obsidian(Site):
    date_schedules = False

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not tree.has(folder / ".obsidian"):
            return None
        settings: Named = {}
        for file in (folder / ".obsidian/templates.json", folder / ".obsidian/publish.json"):
            settings |= read_settings(tree, file) if tree.has(file) else {}
        return cls(tree, folder, settings)

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        is_chosen = says_yes(values.get("publish")) or self._is_in(path.relative_to(self.content), "included")
        if self.settings.get("included") and not is_chosen:
            return "It is outside the folders that are included in Obsidian Publish."
        return super().doubt(path, values)

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        if says_yes(values.get("publish")):
            return ""
        if self._is_in(page, "excluded"):
            return "Its folder is excluded from Obsidian Publish."
        if self._is_in(page, "folder"):
            return "It is in the vault's folder of templates."
        return super()._leaves_out(page, values)

    def _is_in(self, page: PurePosixPath, setting: str) -> bool:
        folders = (word(each).strip("/") for each in listed(self.settings.get(setting)))
        return any(folder and page.is_relative_to(folder) for folder in folders)

    def _address(self, page: PurePosixPath, values: Named) -> str:
        return word(values.get("permalink")) or str(page.with_suffix("")).replace(" ", "+")
