import re

import pytest

from tests.cast import ok
from tests.matching.helpdesk import ENGLISH
from tests.retrieval.conftest import stock  # noqa: F401

MISSED = "The courier left my box at the neighbours"


class Desk:
    """A space with the shop's articles, as its bot and a reviewer use it."""

    def __init__(self, team):
        self.team = team

    def ask(self, body, scope=None, **fields):
        """The key of the article that is served, or why none is."""
        reply = self.team.reader.resolve(body, scope, **fields)
        return reply.get("KB-Abstained") or re.search(r'article_id: "(.*)"', reply.content.decode())[1]

    def try_teach(self, pairs, scope="support"):
        examples = [{"question": question, "article": article} for question, article in pairs.items()]
        return self.team.mina.post("/examples", {"scope": scope, "examples": examples})

    def teach(self, pairs, scope="support"):
        return ok(self.try_teach(pairs, scope))["items"]

    def examples(self):
        return ok(self.team.mina.get("/examples?scope=support"))["items"]

    def questions(self, limit=25):
        return ok(self.team.mina.get(f"/questions?scope=support&limit={limit}"))["items"]

    def report(self, body, served=None, verdict="wrong", by=None, **fields):
        sent = {"scope": "support", "body": body, "served": served, "verdict": verdict, **fields}
        return (by or self.team.reader).post("/feedback", sent)


@pytest.fixture
def desk(team, stock):  # noqa: F811
    stock(ENGLISH, index=False)
    return Desk(team)


@pytest.fixture
def keeping(desk):
    desk.team.set_policy(keep_questions_days=7)
    return desk
