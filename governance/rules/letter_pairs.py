"""A small Bloom filter of the pairs of adjacent letters in a text's words.

A text can hold a word only if it has all of the word's bits. Testing those is several times quicker than
searching the text, in any script, and rules out nearly every text. They are stored, so the rule must not change.
"""

from functools import lru_cache
from itertools import pairwise
from zlib import crc32

COLUMNS = ("headline_pairs_1", "headline_pairs_2", "headline_pairs_3")
BITS_A_COLUMN = 63


def bits_of(text: str) -> dict[str, int]:
    bits = 0
    # Upper case first, or the dotless i would differ from its own capital.
    for word in text.upper().casefold().split():
        for first, second in pairwise(word):
            bits |= _bit(first + second)
    return {name: (bits >> n * BITS_A_COLUMN) % 2**BITS_A_COLUMN for n, name in enumerate(COLUMNS)}


@lru_cache(4096)
def _bit(pair: str) -> int:
    return 1 << crc32(pair.encode(errors="replace")) % (len(COLUMNS) * BITS_A_COLUMN)
