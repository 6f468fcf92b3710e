"""Filter menus and the address of a list's next page."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kbportal.pages.context import PageContext, number


class Menu(NamedTuple):
    name: str
    label: str
    chosen: str
    options: list[tuple[str, str]]


def menu(
    ctx: PageContext, name: str, label: str, anything: str, options: Mapping[Any, str] | Iterable[str]
) -> Menu:
    """What the address chose is always offered, so that the menu shows the filter in force."""
    chosen = ctx.query.get(name, "").strip()
    words = {"": anything, **(options if isinstance(options, Mapping) else {o: o for o in options})}
    return Menu(name, label, chosen, list({**words, chosen: words.get(chosen, chosen)}.items()))


def scope_menu(ctx: PageContext, segments: Iterable[str]) -> Menu:
    space = ctx.space.space
    scopes = {space: "Space-wide", **{f"{space}/{segment}": segment for segment in segments}}
    return menu(ctx, "scope", "Scope", "Any scope", scopes)


def actor_options(names: Iterable[str]) -> dict[str, str]:
    return {name: "An import" if name.startswith("import:") else name for name in names}


def cursor(ctx: PageContext, name: str = "after") -> int | None:
    return number(ctx.query.get(name))


def next_url(ctx: PageContext, position: int | None, name: str = "after") -> str:
    if position is None:
        return ""
    query = ctx.query.copy()
    query[name] = str(position)
    return f"{ctx.request.path}?{query.urlencode()}"


def template_for(ctx: PageContext, template: str) -> str:
    """The rows alone, when a list that was scrolled to its end asks for more."""
    return f"{template}#rows" if ctx.target == "more" else template
