"""Which other versions of a claim hold the text that is being redacted, when nobody has said which words matter."""

import re
from collections.abc import Callable
from enum import StrEnum

from governance.rules.content import Proposal

# Scripts from here on are written without spaces, so each of their characters counts as a word.
UNSPACED = "\u2e80"
WORD = re.compile(rf"[^\W_{UNSPACED}-\U0010ffff]+|[^\W_]")
# Choices and references, which hold nobody's words.
NOT_WORDS = (
    *("scope", "kind", "epistemic_status", "sensitivity", "audience", "freshness.mode", "supersedes"),
    *("episodes", "related", "conflicts_with", "depends_on"),
)
SHORTEST_TELLING = 4
MID_SENTENCE = re.compile(r"(?<=[\w,:] )[^\W_]{2,}")
BEFORE_AT = re.compile(r"(?<![^\W_])[^\W_]++(?=@)")
UNPRONOUNCEABLE = re.compile("[b-df-hj-np-tv-xz]{6}")


class Holds(StrEnum):
    YES = "yes"
    NO = "no"
    # Of a live version, only a person can say. Any other goes if the live one does.
    PERHAPS = "perhaps"


def live_version_holds(redacted: Proposal, live: Proposal) -> Holds:
    return _still_holds(live, _words(redacted), redacted)


def holding_test(redacted: Proposal, live: Proposal | None) -> Callable[[Proposal], Holds]:
    """For versions that are not live. `live` is the live one, if that is another."""
    main = _words_in(f"{redacted.title}\n{redacted.statement}")
    # The other fields mostly repeat stock phrases, so of those only numbers and codes count.
    telling = {word for word in main if len(word) >= SHORTEST_TELLING or word >= UNSPACED}
    telling |= {word for word in _words(redacted) if any(map(str.isdigit, word))}
    telling = telling or main
    left_out = _words(redacted) - _words(live) if live else set()

    def holds(other: Proposal) -> Holds:
        words = _words(other)
        if words & (left_out or telling):
            return Holds.YES
        return Holds.PERHAPS if words & telling else Holds.NO

    return holds


def merged_words_test(
    proposal: Proposal, before: Proposal, merged: Proposal
) -> Callable[[Proposal, bool], Holds]:
    """Whether a later version of the article, live or not, still holds what a merge took from the proposal."""
    taken = (_words(proposal) & _words(merged)) - _words(before)

    def holds(later: Proposal, is_live: bool) -> Holds:
        if not taken & _words(later):
            return Holds.NO
        return _still_holds(later, taken, proposal) if is_live else Holds.YES

    return holds


def _still_holds(live: Proposal, words: set[str], redacted: Proposal) -> Holds:
    """One that left out any word may be the version that put it right, or may have mended something else."""
    kept = words & _words(live)
    if kept == words:
        return Holds.YES
    return Holds.PERHAPS if kept & _names_and_codes(redacted) else Holds.NO


def _names_and_codes(content: Proposal) -> set[str]:
    text = _text(content)
    odd = {word for word in set(WORD.findall(text)) if _is_code(word)}
    # Titles capitalise ordinary words.
    names = {word for word in MID_SENTENCE.findall(content.statement) if word[0].isupper()}
    return {word.casefold() for word in (*odd, *names, *BEFORE_AT.findall(text))}


def _is_code(word: str) -> bool:
    """Scripts without capitals give no sign of a name, so any of their words may be one."""
    if word.isalpha() and word.lower() == word.upper():
        return True
    has_inner_capital = word[1:] != word[1:].lower()
    is_odd = has_inner_capital or any(map(str.isdigit, word)) or UNPRONOUNCEABLE.search(word)
    return len(word) >= SHORTEST_TELLING and bool(is_odd)


def _text(content: Proposal) -> str:
    return "\n".join(text for field, text in content.texts().items() if not field.startswith(NOT_WORDS))


def _words(content: Proposal) -> set[str]:
    return _words_in(_text(content))


def _words_in(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))
