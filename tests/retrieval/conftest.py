import pytest

from governance.actions.imports import Importer
from governance.rules.access import OPERATOR
from governance.rules.articles import Article
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval.index import indexing


@pytest.fixture
def stock(team):
    """Imports statements, or `{key: (title, text)}`, approved unless told otherwise.

    With `index=False` their vectors are not copied to Chroma yet.
    """

    def stock(texts, scope="support", approved=True, index=True, **fields):
        if not isinstance(texts, dict):
            texts = {f"{fields}{approved}{text}"[-200:]: ("", text) for text in texts}
        articles = [
            Article.screened(Proposal(scope=scope, key=key, title=title, statement=text, **fields), "stock")
            for key, (title, text) in texts.items()
        ]
        approver = team.ada.caller if approved else None
        Importer(Scope.parse(scope), OPERATOR, approver, include_flagged=True).add(articles)
        if index:
            indexing.index_all()

    return stock
