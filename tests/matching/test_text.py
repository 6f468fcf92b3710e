import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.terms import MAX_SEARCH_TERMS, MAX_TERM_CHARACTERS, search_terms, terms
from retrieval.text.passages import PASSAGE_CHARACTERS, Passage, split


def test_a_short_claim_is_one_passage_under_its_title():
    title, text = "How long refunds take to arrive", "Five business days.\n"
    assert split(title, text) == [Passage(text.strip(), f"{title}: Five business days.")]


def test_a_longer_claims_title_is_also_a_passage_that_shows_the_opening():
    first, *_, last = split("How long refunds take to arrive", "Five business days. " * 50)
    assert last == Passage(first.text, "How long refunds take to arrive")


def test_markup_is_shown_but_not_embedded():
    text = "## Read **the** [guide](https://example.com/a/b)\\."
    assert split("", text) == [Passage(text, "Read the guide .")]


def test_a_text_is_cut_between_paragraphs_where_it_can_be():
    paragraphs = [f"Paragraph {n}. " + "It goes on. " * 30 + "End." for n in range(3)]
    assert [passage.text for passage in split("", "\n\n".join(paragraphs))] == paragraphs


@pytest.mark.parametrize("piece", ["a", "退款需要多久。", "word ", "line\r\n", " "])
def test_the_largest_text_is_cut_into_short_slices_that_lose_nothing(piece):
    text = piece * (512 * 1024 // len(piece.encode()))
    passages = split("", text)
    assert max(len(passage.text) for passage in passages) <= PASSAGE_CHARACTERS
    assert all(passage.text in text for passage in passages)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("refunds", "Refunded"),
        ("ERR_4012", "ＥＲＲ－４０１２"),
        ("KubePodCrashLooping", "crashes"),
        ("HTTPServer", "servers"),
        ("паролем", "Пароль"),
        ("Rückerstattungen", "ruckerstattung"),
        ("退款需要多久", "申请退款"),
        ("환불은", "환불을"),
    ],
)
def test_forms_of_one_word_share_a_term(first, second):
    assert set(terms(first)) & set(terms(second))


def test_long_numbers_and_codes_are_never_cut_to_a_stem():
    assert set(terms("E10000001")) & set(terms("E10000002")) == {"e"}


def test_function_words_count_little_but_an_english_noun_is_not_taken_for_one():
    assert search_terms("Why does the pod die?") == {"pod": 1, "die": 1}
    weights = search_terms("Wie lange dauert die Lieferung?")
    assert weights["die"] < weights["dauert"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(max_size=200))
def test_any_text_gives_short_terms_without_spaces(text):
    found = terms(text)
    assert " ".join(found).split() == found
    assert all(len(term) <= MAX_TERM_CHARACTERS for term in found)
    assert set(search_terms(text)) <= set(found)


def test_a_long_query_has_a_bounded_number_of_terms():
    assert len(search_terms(" ".join(map(str, range(5000))))) == MAX_SEARCH_TERMS
