import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Self

import regex

from kbportal.importing.front_matter import read_document
from kbportal.importing.items import Unreadable
from kbportal.importing.lines import read_lines
from kbportal.importing.sites.config_files import first_of, folder_named, read_settings
from kbportal.importing.sites.site import Site
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, listed, named, plain_name, says_yes, word

_CONFIGS = [
    f"{folder}{name}.{suffix}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "config")
    for suffix in ("toml", "yaml", "yml", "json")
]
_MATCH_SECONDS = 0.1
_PART = re.compile(r":(\w+)")


class Hugo(Site):
    def __init__(self, tree: Tree, content: PurePosixPath, settings: Named | None = None) -> None:
        super().__init__(tree, content, settings)
        self._sections: dict[PurePosixPath, Named] = {}

    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        file = first_of(tree, folder, *_CONFIGS)
        # Many programs have a config.toml.
        if not file or (file.stem == "config" and not tree.has(folder / "content")):
            return None
        settings = read_settings(tree, file)
        if file.stem == "config" and settings.keys().isdisjoint(
            ("baseurl", "theme", "languagecode", "module")
        ):
            return None
        content = folder_named(folder, settings.get("contentdir"), "content")
        # With a folder for each language, the setting names only the first.
        content = folder / "content" if content.is_relative_to(folder / "content") else content
        return cls(tree, content, settings) if tree.has(content) else None

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        if any(says_yes(self._section(folder).get("draft")) for folder in self._folders_above(path)):
            return "Its section is a draft."
        return "" if self.settings else super().doubt(path, values)

    def defaults(self, path: PurePosixPath) -> Named:
        found: Named = {}
        for section in (self.settings, *map(self._section, self._folders_above(path))):
            for cascade in map(named, reversed(listed(section.get("cascade")))):
                if self._is_target(path, named(cascade.get("target", cascade.get("_target")))):
                    found |= named(cascade.get("params")) | cascade
        return found

    def _folders_above(self, path: PurePosixPath) -> list[PurePosixPath]:
        return [folder for folder in reversed(path.parents) if folder.is_relative_to(self.content)]

    def _section(self, folder: PurePosixPath) -> Named:
        if folder not in self._sections:
            file = first_of(self.tree, folder, "_index.md", "_index.en.md", "_index.markdown")
            self._sections[folder] = self._front_matter(file) if file else {}
        return self._sections[folder]

    def _front_matter(self, file: PurePosixPath) -> Named:
        try:
            with self.tree.open(file) as stream:
                return named(read_document(read_lines(stream)).pairs)
        except (OSError, Unreadable):
            cause = f"The {file.name} above it cannot be read, and may say that it is not published."
            raise Unreadable(cause) from None

    def _is_target(self, path: PurePosixPath, target: Named) -> bool:
        if not path.is_relative_to(self.content):
            return False
        facts = {
            "path": "/" + self._address(path.relative_to(self.content), {}).strip("/"),
            "kind": "section" if path.name.startswith("_index.") else "page",
            "environment": "production",
        }
        return all(_fits(fact, word(target[name]).lower()) for name, fact in facts.items() if name in target)

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        try:
            for pattern in listed(self.settings.get("ignorefiles")):
                if word(pattern) and regex.search(
                    word(pattern), f"/{self.content / page}", timeout=_MATCH_SECONDS
                ):
                    return "Hugo leaves it out, by “ignoreFiles”."
        except (regex.error, TimeoutError):
            raise Unreadable("A pattern in its site's “ignoreFiles” is not valid, or too slow.") from None
        for folder in page.parents[:-1]:
            is_own_index = folder == page.parent and page.name.startswith("index.")
            if not is_own_index and self._is_leaf_bundle(self.content / folder):
                return "Hugo takes it for a resource of the index.md above it, not for a page."
        return super()._leaves_out(page, values)

    def _is_leaf_bundle(self, folder: PurePosixPath) -> bool:
        return self.tree.has(folder / "index.md") and not self.tree.has(folder / "_index.md")

    def _address(self, page: PurePosixPath, values: Named) -> str:
        if own := word(values.get("url")):
            return own
        names = [*page.parent.parts, *([] if page.stem in ("index", "_index") else [page.stem])]
        if names and page.stem != "_index" and (slug := word(values.get("slug"))):
            names[-1] = slug
        return (self._permalink(page, values) or "/".join([*names, ""])).lower().replace(" ", "-")

    def _permalink(self, page: PurePosixPath, values: Named) -> str:
        """By its section's pattern. Nothing if the page lacks a part that the pattern calls for."""
        name, sections = page.stem, page.parent.parts
        if name == "index":
            name, sections = page.parent.name, sections[:-1]
        patterns, section = named(self.settings.get("permalinks")), "".join(sections[:1])
        of_kind = named(patterns.get("section" if name == "_index" else "page"))
        pattern = word(
            ((of_kind if name == "_index" else patterns) | of_kind).get(plain_name(section or "/"))
        )
        slug, title = word(values.get("slug")), re.sub(r"[^\w ./+~-]", "", word(values.get("title")))
        parts = {
            **dict(zip(("year", "month", "day"), str(values.get("date", ""))[:10].split("-"), strict=False)),
            **dict.fromkeys(("filename", "contentbasename"), name),
            **dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name),
            "section": section,
            "sections": "/".join(sections),
            "slug": slug or title,
            "title": title,
        }
        # Without values, it is the place of a folder or page among the files that is asked for.
        if not values or not all(map(parts.get, _PART.findall(pattern))):
            return ""
        return _PART.sub(lambda found: parts[found[1]], pattern)


def _fits(text: str, glob: str) -> bool:
    """Hugo's globs may hold a choice, such as {/news,/news/**}."""
    choice = re.search(r"\{([^{}]*)\}", glob)
    globs = [glob.replace(choice[0], each, 1) for each in choice[1].split(",")] if choice else [glob]
    return any(fnmatchcase(text, each) for each in globs)
