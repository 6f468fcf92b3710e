"""Finds the claims that a task names: by key, file name, title or heading, or by a code that they hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from retrieval.index import postings
from retrieval.search.pools import Pool, RankingRow
from retrieval.search.search import Scored, Search
from retrieval.terms import TITLE_CHARACTERS, terms, word_terms, words
from retrieval.text.names import MAX_NAME_CHARACTERS, file_names, name_term
from retrieval.text.question import MAX_SEARCH_CHARACTERS

# What more claims than this share is no name. A code may also stand in the title of one among more.
MOST_NAMESAKES = 3
MOST_HOLDERS = 20
MOST_LOOKED_UP = 300
# Codes rank below every name, and names by their length.
CODE_IN_TEXT, CODE_IN_TITLE = 1, 2

_TOKEN = regex.compile(r"[\w][\w./+#-]*+")
_QUOTED = regex.compile(rf"""(?<!\w)["'`“‘«]([^"`“”«»\n]{{2,{MAX_NAME_CHARACTERS}}}?)["'`”’»](?!\w)""")
_UNLIKE_A_WORD = regex.compile(r".\p{Lu}|\w[_./-]\w|\p{L}\d|\d\p{L}|[a-z]{15}")
# E4012, ERR_TIMEOUT, max_connections, OutOfMemory and 0x80070005, but not iPhone or 15th.
_CODE = regex.compile(
    r"\p{L}.*\d{3}|\p{L}{1,3}\d\d$|\w{2,}_\w{3}|(?:\p{Lu}*\p{Ll}+\p{Lu}){2}|0x\w{4}|E[A-Z]{5,}$"
)
_JOINER = regex.compile(r"[./-]|_(?=\p{L}\p{Ll}+\p{Lu})")
_NUMBERED = regex.compile(r"\b(?:error|code|status)[ :#]{1,3}(\d{3,})\b", regex.IGNORECASE)


class Named(NamedTuple):
    row: RankingRow
    exactness: int
    # The passage that holds the code; blank for a name.
    passage: str = ""

    @property
    def by_code(self) -> bool:
        return self.exactness <= CODE_IN_TITLE


def named_in(task: str, search: Search, pool: Pool, hits: Sequence[Scored]) -> list[Named]:
    """A task in plain words costs no query: a claim whose title it quotes is among the `hits`."""
    found = [*_by_title(task, hits), *_looked_up(task, search, pool)]
    return list({each.row.id: each for each in sorted(found, key=lambda each: each.exactness)}.values())


def _exactness(term: str) -> int:
    return CODE_IN_TITLE + len(term)


def _by_title(task: str, hits: Sequence[Scored]) -> Iterator[Named]:
    task = " ".join(task.split())
    folded = task.lower()
    for hit in hits:
        title = " ".join(hit.candidate.title.split()).rstrip("?.!:")
        start = folded.find(title.lower()) if title else -1
        if start >= 0 and _is_meant(title, task, start):
            yield Named(hit.row, _exactness(name_term(title)))


def _is_meant(title: str, task: str, start: int) -> bool:
    """A short title such as "Getting started" also turns up by chance."""
    before, after = task[:start], task[start + len(title) :]
    is_cut_short = len(title) >= TITLE_CHARACTERS - 1
    if before[-1:].isalnum() or (after[:1].isalnum() and not is_cut_short):
        return False
    opens_a_sentence = not before or before.endswith((". ", "? ", "! "))
    capitals = title[1:] if opens_a_sentence else title
    if task.startswith(title, start) and capitals != capitals.lower():
        return True
    own = len(set(terms(title)))
    return own >= 3 or 2 * own > len(set(terms(task[:MAX_SEARCH_CHARACTERS])))


def _looked_up(task: str, search: Search, pool: Pool) -> Iterator[Named]:
    tokens = list(dict.fromkeys(token.rstrip("./-") for token in _TOKEN.findall(task)))
    tokens = [token for token in tokens if len(tokens) == 1 or _UNLIKE_A_WORD.search(token)]
    tokens += [piece for piece in task.split() if "_" in piece]
    tokens = [token for token in tokens if len(token) <= MAX_NAME_CHARACTERS][:MOST_LOOKED_UP]
    parts = [part for token in tokens for part in _JOINER.split(token) if _CODE.match(part)]
    spelt = [*_QUOTED.findall(task)[:MOST_LOOKED_UP], *parts, *(n for t in tokens for n in file_names(t))]
    names = set(map(name_term, spelt))
    coded = [*(word for token in tokens for word in words(token) if _CODE.match(word)), *parts]
    codes = {
        term for word in [*coded, *_NUMBERED.findall(task)[:MOST_LOOKED_UP]] for term in word_terms(word)[-1:]
    }
    # The search has counted most of them already.
    counted, frequencies = search.query.terms, search.query.frequencies
    codes = {code for code in codes if code not in counted or 0 < frequencies.get(code, 0) <= MOST_HOLDERS}
    if not names and not codes:
        return
    held = postings.holders(search.among, names | codes)
    holders = Counter(term for own in held.values() for term in own)
    held = {
        claim: rare for claim, own in held.items() if (rare := [t for t in own if holders[t] <= MOST_HOLDERS])
    }
    ids = sorted(held, key=lambda claim: min(holders[term] for term in held[claim]))[:MOST_HOLDERS]
    # Last first, so that a claim's earliest passage with the code is the one that is kept.
    rows = pool.filter.passages_of_claims(ids=ids, **pool.values) if ids else []
    for row in sorted(rows, key=lambda row: -row.passage):
        for term in set(held[row.id]).intersection(row.terms.split()):
            if term in codes and term in terms(row.heading):
                yield Named(row, CODE_IN_TITLE)
            elif holders[term] <= MOST_NAMESAKES:
                yield Named(row, CODE_IN_TEXT, row.text) if term in codes else Named(row, _exactness(term))
