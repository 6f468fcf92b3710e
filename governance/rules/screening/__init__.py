"""What is looked for in every text before it is stored.

A credential in a known format refuses the write. A weaker sign only shows a reviewer where to look.
"""

from itertools import chain, islice, zip_longest

from governance.rules.screening.credentials import CREDENTIALS
from governance.rules.screening.hidden import direction_changes, hidden_characters
from governance.rules.screening.instructions import INSTRUCTIONS
from governance.rules.screening.signs import Mark, clued
from governance.rules.screening.weaker_signs import WEAKER_SIGNS

MAX_MARKS = 50


def find_secret(text: str) -> str | None:
    """Name the kind of credential that the text holds, if any. The credential itself is never returned."""
    for sign in clued(CREDENTIALS, text):
        if next(sign.marks(text), None):
            return sign.kind
    return None


def find_marks(text: str) -> list[Mark]:
    """The places that a person should look at, in reading order."""
    by_sign = [sign.marks(text) for sign in clued(WEAKER_SIGNS + INSTRUCTIONS, text)]
    if not (text.isascii() and text.isprintable()):
        by_sign += [hidden_characters(text), direction_changes(text)]
    # The signs take turns at the cap, so that a flood of one kind cannot hide another.
    interleaved = filter(None, chain.from_iterable(zip_longest(*by_sign)))
    return sorted(islice(interleaved, MAX_MARKS), key=lambda mark: (mark.start, mark.end))
