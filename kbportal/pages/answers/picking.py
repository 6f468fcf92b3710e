"""Choosing the article that answers a question, and saving that as an example."""

from collections.abc import Sequence
from typing import NamedTuple

from django.http import HttpResponse

from governance.db.snapshots import snapshot
from governance.errors import Invalid
from governance.queries.spaces import policy_book
from governance.rules.fields import Scope
from kbportal.pages.context import PageContext, page
from retrieval.resolver import matching, resolver
from retrieval.search.search import Scored
from retrieval.teaching import examples, naming
from retrieval.text.passages import split
from retrieval.text.question import MAX_SEARCH_CHARACTERS

NO_ARTICLE = "none"
MOST_FOUND = 8


class Option(NamedTuple):
    digest: str
    line: str
    headline: str
    excerpt: str
    score: float


def options(hits: Sequence[Scored]) -> list[Option]:
    claims = naming.current(hit.row.id for hit in hits)
    return [
        Option(hit.row.digest, hit.row.line, claims[hit.row.id].headline, _excerpt(hit), hit.score)
        for hit in hits
    ]


def _excerpt(hit: Scored) -> str:
    """Its nearest passage, without markup."""
    nearest = max(hit.candidate.passages, key=lambda passage: passage.cosine)
    return " ".join(passage.embedded for passage in split("", nearest.text))


@page("reviewer")
def articles(ctx: PageContext) -> HttpResponse:
    """The buttons for the articles that match what was typed."""
    text, found = " ".join(ctx.query.get("find", "")[:MAX_SEARCH_CHARACTERS].split()), []
    if text:
        with snapshot():
            pool = resolver.quotable_pool(ctx.space.space_id, ctx.query.get("segment", ""))
            match = matching.match(text, pool, MOST_FOUND)
            found = options(matching.best(match.search, match.scored(), MOST_FOUND))
    return ctx.render("answers/parts.html#options", options=found)


def teach(ctx: PageContext, segment: str, texts: Sequence[str]) -> None:
    """Saves the form's `article` as the answer to each of these questions."""
    if not (article := ctx.request.POST.get("article")):
        raise Invalid("Choose an article, or that nothing should answer.")
    pairs = [{"question": text, "article": None if article == NO_ARTICLE else article} for text in texts]
    teaching = examples.Teaching.parse({"scope": str(Scope(ctx.space.space, segment)), "examples": pairs})
    examples.teach(teaching, by=ctx.caller)


def keeps_questions(ctx: PageContext) -> bool:
    book = policy_book(ctx.space)
    return any(book.of(segment).keep_questions_days for segment in ("", *book.values))
