import pytest

from benchmarks.in_memory import CachingEmbedder, Indexed, Space, answer
from benchmarks.sets import Article
from retrieval.retrievers import BRIEFING_FLOOR, Hybrid, Purpose
from retrieval.text.question import searches


@pytest.fixture(scope="session")
def model():
    return CachingEmbedder(cache=None)


class SmallSpace:
    """Articles, as a dictionary of id to title and text, matched by the default retriever."""

    def __init__(self, articles, model):
        self.space = Space([Indexed(Article(id, *content), model) for id, content in articles.items()], model)

    def resolve(self, message, label=""):
        return answer(Hybrid(), map(self.space.search_respelt, searches(message, label)))

    def scores(self, text, purpose):
        query, candidates = self.space.search(text)
        scores = Hybrid().score(query, candidates, purpose)
        return {candidate.id: score for candidate, score in zip(candidates, scores, strict=True)}

    def brief(self, task):
        return {id for id, score in self.scores(task, Purpose.BRIEFING).items() if score >= BRIEFING_FLOOR}


@pytest.fixture
def space_of(model):
    return lambda articles: SmallSpace(articles, model)
