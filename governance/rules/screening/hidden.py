"""Characters that an agent reads and a reviewer cannot see, other than in their ordinary uses."""

from collections.abc import Iterator

import regex

from governance.rules.screening.signs import Mark

_INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]--[\t\n\r\f\p{Bidi_Control}]]"
_JOINING_SCRIPT = (
    r"[\p{scx=Arab}\p{scx=Syrc}\p{scx=Deva}\p{scx=Beng}\p{scx=Guru}\p{scx=Gujr}\p{scx=Orya}\p{scx=Taml}"
    r"\p{scx=Telu}\p{scx=Knda}\p{scx=Mlym}\p{scx=Sinh}\p{scx=Mymr}\p{scx=Khmr}\p{scx=Mong}]"
)
_RIGHT_TO_LEFT = r"[\p{bc=R}\p{bc=AL}]"


def _tags(letters: str) -> str:
    return "".join(chr(0xE0000 + ord(letter)) for letter in letters)


_INVISIBLE_RUN = regex.compile(rf"{_INVISIBLE}+", regex.V1)
_DIRECTION_RUN = regex.compile(r"\p{Bidi_Control}+")
# Each must account for a whole run of invisible characters, which leaves no room for a message beside it.
_ORDINARY_USE = regex.compile(
    rf"""
      \A\uFEFF                                                     # a byte order mark
    | (?<=\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}?)\uFE0F?\u200D(?=\p{{Extended_Pictographic}})
    | (?<=\p{{Extended_Pictographic}}|[\#*0-9])[\uFE0E\uFE0F]      # a symbol drawn as text or as emoji
    | (?<=\U0001F3F4)(?:{_tags("gbeng")}|{_tags("gbsct")}|{_tags("gbwls")})\U000E007F  # three flags
    | (?<={_JOINING_SCRIPT})[\u200C\u200D\u180B-\u180F]
    | (?<=\p{{Line_Break=Complex_Context}})\u200B                  # a word break in Thai and its like
    | (?<=\p{{Han}})[\uFE00-\uFE02\U000E0100-\U000E011F]           # a variant of an ideograph
    | (?<=\p{{L}})\u00AD(?=\p{{L}})                                # a hyphenation point
    | (?<={_RIGHT_TO_LEFT}.{{0,40}}?)[\u200E\u200F\u061C] | [\u200E\u200F\u061C](?=.{{0,40}}?{_RIGHT_TO_LEFT})
    """,
    regex.V1 | regex.VERBOSE,
)


def hidden_characters(text: str) -> Iterator[Mark]:
    return _out_of_place("hidden characters", _INVISIBLE_RUN, text)


def direction_changes(text: str) -> Iterator[Mark]:
    return _out_of_place("characters that change the text's direction", _DIRECTION_RUN, text)


def _out_of_place(kind: str, runs: "regex.Pattern[str]", text: str) -> Iterator[Mark]:
    for run in runs.finditer(text):
        use = _ORDINARY_USE.match(text, run.start())
        if not use or use.end() != run.end():
            yield Mark(kind, *run.span())
