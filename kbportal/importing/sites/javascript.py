"""Reads the object literals of a JavaScript or TypeScript file, without running it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))
      | (?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?
      | `(?P<template>(?:\\.|[^`])*+)`?
      | /(?:\\.|[^/\s]){1,200}+/ | [\w$]+ | \.\.\. | \S""",
    re.VERBOSE,
)


class Code(str):
    """A token that is no plain string."""


@dataclass
class Group:
    """What a pair of brackets holds, cut at its commas."""

    opening: str
    # The key that it is the value of, or the string that it follows in a list.
    name: str = ""
    parts: list[list["str | Group"]] = field(default_factory=lambda: [[]])

    def get(self, key: str) -> list["str | Group"] | None:
        """The tokens of a property's value. There are none if it is written as shorthand."""
        return next((part[2:] for part in self.parts if part[:1] == [key] and part[1:2] in ([], [":"])), None)


def objects(source: str) -> Iterator[Group]:
    stack = [Group("")]
    for token in _TOKEN.finditer(source):
        inside, text = stack[-1], token["template"] if token["text"] is None else token["text"]
        if token["comment"]:
            continue
        if text is not None and "${" not in text:
            inside.parts[-1].append(text)
        elif token[0] in ("{", "[", "("):
            before = inside.parts[-2:][0] if inside.opening == "[" else inside.parts[-1]
            stack.append(Group(token[0], before[0] if before and isinstance(before[0], str) else ""))
            inside.parts[-1].append(stack[-1])
        elif token[0] in ("}", "]", ")") and len(stack) > 1:
            if stack.pop().opening == "{":
                yield inside
        elif token[0] == ",":
            inside.parts.append([])
        else:
            inside.parts[-1].append(Code(token[0]))


def string(tokens: list[str | Group]) -> str | None:
    """None if it takes running the program to know."""
    return tokens[0] if len(tokens) == 1 and type(tokens[0]) is str else None
