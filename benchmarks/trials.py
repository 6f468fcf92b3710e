"""Puts each labelled set's requests to spaces of many shapes: whole, tiny, crowded, doubled and foreign."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.in_memory import Indexed, Space
from benchmarks.sets import Article, LabelledSet, Request
from retrieval.index.embedding import Embedder
from retrieval.scoring.query import Candidate, Query
from retrieval.terms import terms
from retrieval.text.question import searches

SMALL_SIZES = (1, 2, 5, 20)
# Sets with more text than this are not embedded a second and third time.
MOST_CHARACTERS_TO_VARY = 200_000
# English in Cyrillic letters is a language that the model cannot read and no stemmer knows.
_DISGUISE = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхижклмнопщрстувшчыз")


@dataclass(frozen=True)
class Trial:
    set_name: str
    shape: str
    searches: list[tuple[Query, list[Candidate]]]
    answers: frozenset[str]


def trials(labelled: LabelledSet, crowd: Sequence[Indexed], embedder: Embedder) -> Iterator[Trial]:
    def index(articles: Sequence[Article]) -> list[Indexed]:
        return [Indexed(article, embedder) for article in articles]

    def ask(shape: str, claims: Sequence[Indexed], requests: Sequence[Request]) -> Iterator[Trial]:
        space = Space(claims, embedder)
        present = {claim.article.id for claim in claims}
        for request in requests:
            results = [space.search_respelt(text) for text in searches(request.body, request.label)]
            yield Trial(labelled.name, shape, results, request.answers & present)

    def ask_few(
        shape: str, claims: Sequence[Indexed], requests: Sequence[Request], size: int
    ) -> Iterator[Trial]:
        chance = random.Random(size)
        for request in requests:
            # Two requests in three keep an article that answers them, about as in the whole sets.
            right = [claim for claim in claims if claim.article.id in request.answers]
            kept = right[:1] if chance.random() < 2 / 3 else []
            others = [claim for claim in claims if claim.article.id not in request.answers]
            yield from ask(shape, kept + chance.sample(others, size - len(kept)), [request])

    claims = index(labelled.articles)
    yield from ask("whole", claims, labelled.requests)
    yield from ask("crowded", [*claims, *crowd], labelled.requests)
    for size in SMALL_SIZES:
        yield from ask_few(f"{size} only", claims, labelled.requests, size)

    texts = "".join(article.text for article in labelled.articles)
    if len(texts) > MOST_CHARACTERS_TO_VARY:
        return
    yield from ask(
        "doubled",
        claims + index([_near_copy(article) for article in labelled.articles]),
        [
            replace(request, answers=request.answers | {f"{answer} copy" for answer in request.answers})
            for request in labelled.requests
        ],
    )
    if embedder.familiarity(texts) > 0.5:
        claims = index([Article(a.id, _disguised(a.title), _disguised(a.text)) for a in labelled.articles])
        requests = [replace(request, body=_disguised(request.body)) for request in labelled.requests]
        yield from ask("foreign", claims, requests)
        yield from ask_few("foreign, 2 only", claims, requests, 2)


def _near_copy(article: Article) -> Article:
    """The article less every tenth word."""
    words = article.text.split(" ")
    del words[4::10]
    return Article(f"{article.id} copy", article.title, " ".join(words))


def _disguised(text: str) -> str:
    return " ".join(terms(text)).translate(_DISGUISE)
