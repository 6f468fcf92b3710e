import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.retrievers import Candidate, Cosine, Hit, Hybrid, Purpose, Query, best_passage
from retrieval.terms import search_terms, terms
from tests.matching.helpdesk import ENGLISH, OTHER_LANGUAGES

PRICING = [
    "Pricing is reviewed every quarter.",
    "The Pro plan costs $49 per month.",
    "Discounts above 20% need approval from finance.",
    "Enterprise customers get volume pricing after 500 seats.",
    "The free tier includes three seats.",
]
OTHERS = ["Deploys are frozen on Fridays.", "The staging database is reset every night."]


def lines(*texts):
    return {text: ("", text) for text in texts}


def test_a_one_word_task_finds_each_claim_on_its_subject(space_of):
    assert space_of(lines(*PRICING, *OTHERS)).brief("pricing") == set(PRICING)


@pytest.mark.parametrize("task", ["bake sourdough bread", "plan a birthday party for my daughter", "…"])
def test_an_off_topic_task_is_briefed_on_nothing(space_of, task):
    assert space_of(lines(*PRICING, *OTHERS) | ENGLISH).brief(task) == set()


def test_a_good_rival_lowers_no_briefing_score(space_of):
    task = "pricing for enterprise seats"
    alone = space_of(lines(PRICING[0])).scores(task, Purpose.BRIEFING)
    among_rivals = space_of(lines(*PRICING)).scores(task, Purpose.BRIEFING)
    assert among_rivals[PRICING[0]] == pytest.approx(alone[PRICING[0]], abs=1e-6)


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_briefings_work_in_other_languages(space_of, language):
    articles, requests, unrelated = OTHER_LANGUAGES[language]
    for task, article in requests:
        assert article in space_of(articles).brief(task), task
    assert space_of(articles).brief(unrelated[0]) == set()


def test_words_find_the_claims_that_a_model_of_another_language_places_far_away(space_of):
    about = [
        f"Для отдела {n} по решению совета директоров действует особый тариф с января." for n in range(10)
    ]
    noise = [f"Шкаф {n}" for n in range(40)]
    assert space_of(lines(*about, *noise)).brief("тарифы") == set(about)


WORDS = st.lists(st.sampled_from(["refund", "card", "ERR_4012", "возврат", "退款", "the"])).map(" ".join)
HITS = st.builds(lambda text, cosine: Hit(text, terms(text), cosine), WORDS, st.floats(-1.001, 1.001))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    WORDS, st.lists(st.lists(HITS, min_size=1, max_size=3), max_size=12), st.floats(0, 1), st.integers(0, 99)
)
def test_every_score_is_between_zero_and_one(text, claims, familiarity, count):
    # The counts come from another read than the candidates do, so they need not agree.
    query = Query(text, search_terms(text), {"refund": 50}, count, familiarity)
    candidates = [Candidate(str(place), "", hits) for place, hits in enumerate(claims)]
    for retriever in (Cosine(), Hybrid()):
        for purpose in Purpose:
            scores = retriever.score(query, candidates, purpose)
            assert len(scores) == len(candidates)
            assert all(0 <= score <= 1 for score in scores)


def test_the_plain_retriever_gives_the_nearest_passages_cosine():
    candidate = Candidate("a", "", [Hit("far", [], 0.2), Hit("near", [], 0.349)])
    assert Cosine().score(Query("x", {}, {}, 1, 1), [candidate], Purpose.RESOLVER) == [0.349]


def test_the_excerpt_for_a_code_is_the_passage_that_holds_it():
    hits = [Hit(text, terms(text), cosine) for text, cosine in [("Errors", 0.6), ("See ERR_4012.", 0.3)]]
    query = Query("ERR_4012", search_terms("ERR_4012"), {}, 1, familiarity=0)
    assert best_passage(query, Candidate("a", "", hits)).text == "See ERR_4012."
