import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Self

from kbportal.importing.sites.config_files import first_of, folder_named, read_settings
from kbportal.importing.sites.site import Site
from kbportal.importing.titles import POST_DATE
from kbportal.importing.trees import Tree
from kbportal.importing.values import Named, listed, named, plain_name, says_yes, word

_ALWAYS_EXCLUDED = ["vendor/bundle", "vendor/cache", "vendor/gems", "vendor/ruby", "gemfiles"]
_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title:output_ext",
}


class Jekyll(Site):
    @classmethod
    def at(cls, tree: Tree, folder: PurePosixPath) -> Self | None:
        if not (file := first_of(tree, folder, "_config.yml", "_config.yaml", "_config.toml")):
            return None
        settings = read_settings(tree, file)
        site = cls(tree, folder_named(folder, settings.get("source"), "."), settings)
        site.date_schedules = not says_yes(settings.get("future"))
        return site

    def covers(self, folder: PurePosixPath) -> bool:
        """Its pages lie among the project's other files, which “exclude” keeps apart."""
        is_apart = folder.is_relative_to(self.content) and self._is_excluded(folder.relative_to(self.content))
        return super().covers(folder) and not is_apart

    def doubt(self, path: PurePosixPath, values: Named) -> str:
        name = self._collection(path.relative_to(self.content))
        if name in ("pages", "posts") or says_yes(self._collections[name].get("output")):
            return ""
        return "Its collection has no pages of its own, so the site may not show it."

    def defaults(self, path: PurePosixPath) -> Named:
        if not path.is_relative_to(self.content):
            return {}
        page, found = path.relative_to(self.content), Named()
        rules = [
            (named(named(rule).get("scope")), named(rule)) for rule in listed(self.settings.get("defaults"))
        ]
        for scope, rule in sorted(rules, key=lambda pair: len(word(pair[0].get("path")))):
            where, kind = word(scope.get("path")), plain_name(scope.get("type"))
            if kind in ("", self._collection(page)) and (where in ("", ".") or _matches(page, where)):
                found |= named(rule.get("values"))
        if "_posts" in page.parts and (dated := POST_DATE.match(page.name)):
            found["date"] = "-".join(part.zfill(2) for part in dated.groups())
        return found

    @property
    def _collections(self) -> dict[str, Named]:
        given = self.settings.get("collections")
        if isinstance(given, dict):
            return {plain_name(name): named(settings) for name, settings in given.items()}
        return {plain_name(name): {} for name in listed(given)}

    def _collection(self, page: PurePosixPath) -> str:
        names = (plain_name(folder[1:]) for folder in page.parent.parts if folder.startswith("_"))
        return next((name for name in names if name == "posts" or name in self._collections), "pages")

    def _is_excluded(self, page: PurePosixPath) -> bool:
        patterns = [*map(word, listed(self.settings.get("exclude"))), *_ALWAYS_EXCLUDED]
        return any(_matches(page, pattern) for pattern in patterns)

    def _leaves_out(self, page: PurePosixPath, values: Named) -> str:
        included = [word(each) for each in listed(self.settings.get("include"))]
        is_included = any(_matches(page, each) for each in included)
        if not is_included and self._is_excluded(page):
            return "Jekyll leaves it out, by “exclude”."
        for name in page.parts:
            is_collection = name.startswith("_") and plain_name(name[1:]) in ("posts", *self._collections)
            if name.startswith(("_", "#", "~")) and not (is_collection or is_included or name in included):
                return "Jekyll publishes no file or folder whose name starts with “_”, “#” or “~”."
        if "_posts" in page.parts and page.name != "index.md" and not POST_DATE.match(page.name):
            return "Jekyll publishes no post whose name does not start with its date."
        return ""

    def _address(self, page: PurePosixPath, values: Named) -> str:
        collection, style = self._collection(page), word(self.settings.get("permalink")) or "date"
        style = _STYLES.get(style, style)
        ending = "/" if style.endswith("/") else ".html" if style.endswith((":output_ext", ".html")) else ""
        within = [name for name in page.with_suffix("").parts if plain_name(name[1:]) != collection]
        if collection == "pages":
            default = "/:path/" if page.stem == "index" else f"/:path{ending}"
        else:
            default = style if collection == "posts" else f"/:collection/:path{ending}"
        pattern = word(values.get("permalink") or self._collections.get(collection, {}).get("permalink"))
        year, month, day = [*word(values.get("date"))[:10].split("-"), "", ""][:3]
        name = POST_DATE.sub("", page.stem)
        categories = " ".join(map(word, listed(values.get("categories", values.get("category")))))
        parts = {
            "year": year,
            "month": month,
            "day": day,
            "collection": collection,
            "output_ext": ".html",
            **dict.fromkeys(("title", "slug"), word(values.get("slug")) or name),
            "name": name,
            "path": "/".join(within[:-1] if collection == "pages" and page.stem == "index" else within),
            "categories": "/".join(categories.lower().split()),
        }
        address = re.sub(r":([a-z_]+)", lambda found: parts.get(found[1], ""), pattern or default)
        return re.sub("//+", "/", address)


def _matches(page: PurePosixPath, pattern: str) -> bool:
    pattern = pattern.removeprefix("./").strip("/")
    return any(fnmatchcase(str(path), pattern) for path in (page, *page.parents[:-1]))
