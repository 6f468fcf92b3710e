"""Which other versions of a claim hold the text that is being redacted, when nobody has said which words matter."""

import re
from collections.abc import Callable

from governance.rules.content import Proposal

# Scripts from here on are written without spaces, so each of their characters counts as a word.
UNSPACED = "\u2e80"
WORD = re.compile(rf"[^\W_{UNSPACED}-\U0010ffff]+|[^\W_]")
# Choices and references, which hold nobody's words.
NOT_WORDS = ("scope", "kind", "epistemic_status", "sensitivity", "audience", "freshness.mode", "supersedes")
SHORTEST_TELLING = 4


def live_version_holds(redacted: Proposal, live: Proposal) -> bool:
    """One that left out any word may be the version that put it right, and is in use."""
    return _words(redacted) <= _words(live)


def holding_test(redacted: Proposal, live: Proposal | None) -> Callable[[Proposal], bool]:
    """For versions that are not live. `live` is the live one, if that is another."""
    if not (suspect := _words(redacted) - _words(live) if live else set()):
        main = _words_in(f"{redacted.title}\n{redacted.statement}")
        # The other fields mostly repeat stock phrases, so of those only numbers and codes count.
        suspect = {word for word in main if len(word) >= SHORTEST_TELLING or word >= UNSPACED}
        suspect |= {word for word in _words(redacted) if any(map(str.isdigit, word))}
        suspect = suspect or main
    return lambda other: not suspect.isdisjoint(_words(other))


def merged_words_test(
    proposal: Proposal, before: Proposal, merged: Proposal
) -> Callable[[Proposal, bool], bool]:
    """Whether a later version of the article, live or not, still holds what a merge took from the proposal."""
    taken = (_words(proposal) & _words(merged)) - _words(before)
    return lambda later, is_live: bool(
        taken and (taken <= _words(later) if is_live else taken & _words(later))
    )


def _words(content: Proposal) -> set[str]:
    return _words_in("\n".join(text for field, text in content.texts().items() if field not in NOT_WORDS))


def _words_in(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))
