import unicodedata
from typing import Literal

import regex

# The two half-width sound marks are letters that turn into combining marks.
_MANY_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{30}")
_GRAPHEME_JOINER = "\u034f"


def normalised(form: Literal["NFD", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so runs that no language has are broken up."""
    if text.isascii():
        return text
    return unicodedata.normalize(form, _MANY_MARKS.sub(rf"\g<0>{_GRAPHEME_JOINER}", text))
