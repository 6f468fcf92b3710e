"""What a proposal is found to speak against, and what follows in the queue."""

import pytest

from governance.models import Link
from governance.queries import queue
from retrieval.index import sentence_vectors, storing
from retrieval.index.embedding import Embedder
from retrieval.resolver import tallies
from retrieval.text.sentences import sentences
from tests.governance.scenes import (
    DEPLOYS,
    PARKING,
    PRINTER,
    REFUNDS,
    REFUNDS_REVISED,
    causes,
    listed,
    redact,
)

ARTICLE = (
    "Bring the receipt to any shop, or post the parcel with the label that came in the box. "
    f"Sale items can be exchanged for another size.\n\n{REFUNDS} Gift cards are sent by email."
)
WORDINGS = (
    "The staging database is reset every Sunday night.",
    "Every Sunday night the staging database is reset.",
    "On Sunday nights, we reset the staging database.",
)


def rows(team, **filters):
    waiting = queue.matching(team.mina.caller, "support", queue.Filters(**filters))
    return [claim.digest for claim in queue.following(waiting, None)]


def test_markdown_is_cut_at_sentences_and_not_where_its_lines_wrap():
    text = "# Steps\n\nAsk Dr. Lee, e.g. by\nphone. It costs 1.5%.\n- Drain it\n- Reboot\n\n```\nmake up\n```\n好。是。"
    assert [sentence.text for sentence in sentences(text)] == [
        *("Ask Dr. Lee, e.g. by\nphone.", "It costs 1.5%.", "Drain it", "Reboot", "make up", "好。", "是。")
    ]


def test_an_agent_is_told_which_sentence_of_an_article_it_meets(auto):
    article = auto.approved(ARTICLE, title="Returns")
    claim = auto.scribe.propose(REFUNDS_REVISED)
    assert claim["counterparts"] == [
        {
            "id": article["id"],
            "title": "Returns",
            "state": "validated",
            "sentence": REFUNDS,
            "own_sentence": REFUNDS_REVISED,
            "differences": [{"kind": "number", "this": "ten working days", "other": "five working days"}],
        }
    ]
    [reason] = claim["queued_because"]
    assert reason.startswith("lookalike:") and REFUNDS in reason and "corroborate or contradict" in reason
    assert auto.scribe.propose(PRINTER)["state"] == "provisional"
    assert auto.reader.read(article)["counterparts"] == []


@pytest.mark.parametrize(
    ("first", "second", "meet"),
    [
        ("Restart the database before every deploy.", "Before each deployment, reboot the DB.", True),
        ("Refunds take five business days.", "It takes 5 working days to get your money back.", True),
        ("冻结从10月15日开始", "冻结从10月16日开始", True),
        ("Возврат занимает пять дней", "Возврат денег занимает семь рабочих дней", True),
        ("Возврат денег занимает пять рабочих дней", "Резервные копии хранятся тридцать дней", False),
        ("退款需要五个工作日", "数据库每天晚上重置", False),
    ],
)
def test_rewordings_and_rivals_meet_in_any_language_and_unrelated_claims_do_not(auto, first, second, meet):
    auto.approved(first)
    assert bool(causes(auto.scribe.propose(second))) is meet


def test_the_end_of_a_long_proposal_is_compared_and_its_one_change_is_what_is_shown(auto):
    auto.approved(ARTICLE, title="Returns")
    padding = "Owls hunt at dusk and sleep in hollow trees. " * 250
    claim = auto.scribe.propose(padding + ARTICLE.replace(REFUNDS, REFUNDS_REVISED))
    assert (causes(claim), claim["counterparts"][0]["sentence"]) == ({"lookalike"}, REFUNDS)


def test_a_hidden_claim_holds_a_proposal_and_is_not_shown(auto):
    hidden = auto.approved(REFUNDS, audience="selected", shared_with=["critic"])
    claim = auto.scribe.propose(REFUNDS_REVISED)
    assert causes(claim) == {"lookalike"} and hidden["id"] not in str(claim) and "five" not in str(claim)
    assert [each["id"] for each in auto.mina.read(claim)["counterparts"]] == [hidden["id"]]


def test_a_flood_of_proposals_hides_no_judged_claim(auto):
    article = auto.approved(ARTICLE, title="Returns")
    for days in range(11, 31):
        claim = auto.scribe.propose(REFUNDS.replace("five", str(days)))
    assert causes(claim) == {"lookalike"}
    assert len(claim["counterparts"]) == 3 and claim["counterparts"][0]["id"] == article["id"]


def test_a_reviewer_sees_what_was_approved_since_and_only_its_live_version(team):
    claim = team.scribe.propose(REFUNDS_REVISED)
    corrected = team.mina.correct(team.approved(ARTICLE), title="Returns")
    assert [each["id"] for each in team.mina.read(claim)["counterparts"]] == [corrected["id"]]


def test_an_articles_sentences_are_embedded_once(auto, monkeypatch):
    auto.approved(ARTICLE, title="Returns")
    auto.scribe.propose(REFUNDS_REVISED)
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr("retrieval.index.vectors._made", {})
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    assert causes(auto.scribe.propose("Refunds take three weeks.")) == {"lookalike"}
    assert embedded == ["Refunds take three weeks."]


def test_redaction_takes_the_sentence_out_of_what_met_it(auto):
    article = auto.approved(ARTICLE)
    claim = auto.scribe.propose(REFUNDS_REVISED)
    redact(auto.ada, article)
    assert "five" not in str(auto.scribe.read(claim)) and not Link.objects.exists()


def test_proposals_that_say_the_same_are_one_row_and_one_approval(team):
    team.set_policy(required_approvals=2)
    first, *rest = (
        agent.propose(text)
        for agent, text in zip((team.scout, team.scribe, team.critic), WORDINGS, strict=True)
    )
    assert rows(team) == [first["id"]] and rows(team, agent="critic") == [rest[1]["id"]]
    assert not team.mina.approve(first)["approved"]
    assert team.raj.approve(first)["corroborations"] == 2
    assert [team.mina.read(claim)["closed_as"] for claim in rest] == ["duplicate", "duplicate"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (WORDINGS[1].replace("Sunday", "Monday"), {}),
        (WORDINGS[0].replace("staging", "production"), {}),
        (WORDINGS[0].replace("is reset", "is not reset"), {}),
        (f"{WORDINGS[1]} {PARKING}", {}),
        (WORDINGS[1], {"scope": "support/eu"}),
        (WORDINGS[1], {"sensitivity": "sensitive"}),
        (WORDINGS[1], {"audience": "owner"}),
    ],
)
def test_any_difference_makes_a_row_of_its_own(team, text, fields):
    team.scout.propose(WORDINGS[0])
    team.scribe.propose(text, **fields)
    assert len(rows(team)) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("The backup volume is wiped every night.", "Every night the backup volume gets wiped."),
        ("The archive size limit is 50 GB.", "The size limit of the archive is 50 GB."),
    ],
)
def test_small_words_and_a_moved_phrase_do_not_split_a_row(team, pair):
    team.scout.propose(pair[0])
    team.scribe.propose(pair[1])
    assert len(rows(team)) == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("The demo account holds real customer data.", "The demo account holds made up customer data."),
        ("Agents must ask for a receipt before a refund.", "Agents may ask for a receipt before a refund."),
        ("Money moves from savings to the card account.", "Money moves to savings from the card account."),
        ("The parcel courier pays the online shop.", "The online shop pays the parcel courier."),
        ("All space admins are reviewers.", "All reviewers are space admins."),
        ("Internal transfers are free of charge.", "International transfers are free of charge."),
    ],
)
def test_rivals_with_no_marked_difference_are_two_rows(team, pair):
    team.scout.propose(pair[0])
    team.scribe.propose(pair[1])
    assert len(rows(team)) == 2


def test_the_next_wording_takes_the_row_of_one_that_is_withdrawn(team):
    first, second = team.scout.propose(WORDINGS[0]), team.scribe.propose(WORDINGS[1])
    team.scout.retire(first)
    assert rows(team) == [second["id"]]


def test_what_contradicts_a_much_served_article_comes_first(team, stock):
    stock([REFUNDS, DEPLOYS])
    texts = (PRINTER, DEPLOYS.replace("Tuesday", "Friday"), REFUNDS_REVISED)
    new, deploys, refunds = (team.scribe.propose(text)["id"] for text in texts)
    assert rows(team) == [deploys, refunds, new]
    assert team.reader.resolve(REFUNDS).status_code == 200
    tallies.flush()
    assert rows(team) == [refunds, deploys, new]
    waiting = queue.matching(team.mina.caller, "support", queue.Filters())
    after = queue.Position.of(team.row({"id": refunds}))
    assert [claim.digest for claim in queue.following(waiting, after)] == [deploys, new]


@pytest.mark.parametrize("fields", [{}, {"key": "its-own"}])
def test_a_later_import_treats_a_replacement_as_a_correction(team, stock, fields):
    stock({"refunds": ("", REFUNDS)})
    claim = team.scribe.propose(REFUNDS_REVISED, **fields)
    team.mina.review(claim, "replace", other=claim["counterparts"][0]["id"])
    for text in (REFUNDS, REFUNDS.replace("five", "six")):
        stock({"refunds": ("", text)})
        assert listed(team.mina, "validated") + listed(team.mina, "corrected") == [claim["id"]]
    assert len(listed(team.mina, "proposed")) == 1


def test_sentence_vectors_are_not_kept_for_a_passage_that_was_indexed_anew_meanwhile(team):
    claim = team.row(team.approved(f"{REFUNDS} Parcels leave at noon."))
    made = sentence_vectors.make(claim.space_id, [claim.passages.get().id])
    claim.title = "Refunds and parcels"
    storing.replace([claim])
    sentence_vectors.keep(made)
    assert made and not claim.passages.exclude(sentence_vectors=None).exists()
