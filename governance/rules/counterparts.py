"""A counterpart is a claim with a sentence on the same point as one of a proposal's. They may agree or not."""

from typing import NamedTuple

MOST_SHOWN = 3
# A match that scores less is a runner-up: it is shown beside a better one, and holds nothing by itself.
LEAST_SCORE = 0.54
# From this score on, each of the two lists the other as related.
CLOSE = 0.7


class Match(NamedTuple):
    """What retrieval found in one other claim: its sentence that is nearest to one of ours."""

    claim_id: int
    score: float
    ours: str
    theirs: str
    # That part of its text which all of ours merely rewords, if there is one.
    reworded: str = ""


def harm(times_asked: int, *, differs: bool = True) -> int:
    """How much hangs on a ruling about a claim. It moves only when the requests double, to keep lists still."""
    return 1 + 2 * times_asked.bit_length() + differs
