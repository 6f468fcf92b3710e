import pytest
from django.utils import timezone

from governance.actions.reviews import review_many
from governance.models import Claim
from governance.rules.states import Lane
from governance.rules.submissions import Review
from retrieval.index import indexing
from retrieval.models import Tally
from tests.cast import ok, refused
from tests.retrieval.replies import HELP, REFUND_QUESTION, REFUNDS, article, outcome


class ScoreInText:
    """A retriever that gives each claim the score it starts with."""

    def score(self, query, candidates, purpose):
        return [float(candidate.passages[0].text.split()[0]) for candidate in candidates]


@pytest.fixture
def scores_in_text(settings):
    settings.RETRIEVER = f"{__name__}.ScoreInText"


@pytest.mark.parametrize(("score", "status"), [("0.90", 200), ("0.35", 200), ("0.349", 204)])
def test_min_score_is_the_lowest_score_served(team, scores_in_text, score, status):
    team.approved(f"{score} is this claim's score")
    assert team.reader.resolve("anything").status_code == status


def test_a_min_score_of_zero_is_honoured(team, scores_in_text):
    team.approved("0 is this claim's score")
    team.set_policy(min_score=0)
    assert team.reader.resolve("anything").status_code == 200


@pytest.mark.parametrize("score", ["1.5", "nan", "-1"])
def test_a_retriever_that_scores_out_of_range_is_an_outage(team, scores_in_text, score):
    team.approved(f"{score} is this claim's score")
    assert "KB_RETRIEVER" in refused(team.reader.resolve("anything"), 503, "unavailable")["detail"]


def test_only_the_k_nearest_articles_can_be_served(team, stock, scores_in_text):
    stock(
        {
            "nearest": ("", "0.2 It takes five days to get your refund."),
            "second": ("", "0.5 Returned items are paid back to your card."),
            "farthest": ("", "0.9 The office plants are watered on Mondays."),
        }
    )
    for k, served in [(1, "no_match"), (2, "second"), (3, "farthest")]:
        team.set_policy(k=k)
        assert outcome(team.reader.resolve(REFUND_QUESTION)) == served


def test_k_counts_articles_however_many_passages_the_nearest_has(team, stock, scores_in_text):
    long = "\n\n".join(f"0.1 Refund {n} is paid. " + "A refund takes a few days. " * 20 for n in range(80))
    stock({"long": ("", long), "far": ("", "0.9 The office plants are watered on Mondays.")})
    team.set_policy(k=2)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "far"


def test_a_small_k_does_not_raise_the_score(team, stock):
    stock({**HELP, "returns": ("Returns", "Send a parcel back, and we refund you once it has arrived.")})
    score = article(team.reader.resolve(REFUND_QUESTION))[0]["score"]
    team.set_policy(k=1)
    assert article(team.reader.resolve(REFUND_QUESTION))[0]["score"] == score


def test_an_empty_space_answers_nothing(team):
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "no_match"


@pytest.mark.parametrize("retriever", ["Hybrid", "Cosine"])
@pytest.mark.parametrize("size", [1, 5])
def test_a_small_space_answers_its_own_subject_and_nothing_else(team, stock, settings, size, retriever):
    settings.RETRIEVER = f"retrieval.retrievers.{retriever}"
    stock(dict(list(HELP.items())[:size]))
    assert article(team.reader.resolve(REFUND_QUESTION))[1] == REFUNDS
    assert outcome(team.reader.resolve("How do I keep my sourdough starter alive?")) == "no_match"


def test_two_near_identical_articles_give_one_of_them(team, stock):
    stock({**HELP, "refunds-eu": ("Refund policy", REFUNDS.replace("30 days", "14 days"))})
    assert outcome(team.reader.resolve(REFUND_QUESTION)) in ("refunds", "refunds-eu")


@pytest.mark.parametrize("crowd", ["pending", "retired", "private", "another segment"])
def test_500_closer_claims_that_the_caller_may_not_have_change_nothing(team, stock, crowd):
    stock(HELP)
    alone = article(team.reader.resolve(REFUND_QUESTION))[0]
    closer = [f"{REFUND_QUESTION} {n} days" for n in range(500)]
    scope = "support/acme" if crowd == "another segment" else "support"
    stock(closer, scope, approved=crowd != "pending", **({"audience": "agent"} if crowd == "private" else {}))
    if crowd == "retired":
        digests = list(Claim.objects.exclude(key__in=HELP).values_list("digest", flat=True))
        review_many(digests, Review(verdict="revoke", basis="Wrong"), by=team.mina.caller)
        indexing.index_all()
    crowded = article(team.reader.resolve(REFUND_QUESTION))[0]
    assert (crowded["article_id"], crowded["score"]) == ("refunds", pytest.approx(alone["score"], abs=0.002))
    assert team.reader.briefed(REFUND_QUESTION)[0] == alone["claim_id"]


def test_a_match_is_found_behind_more_closer_claims_than_any_search_is_wide(team, stock, monkeypatch):
    monkeypatch.setattr("retrieval.search.pools.WIDTHS", (66, 70))
    monkeypatch.setattr("retrieval.search.pools.FEW", 2)
    stock(HELP)
    stock([f"{REFUND_QUESTION} {n} days" for n in range(80)], approved=False)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_an_answer_in_the_last_paragraph_is_found_and_returned_whole(team, stock):
    filler = "\n\n".join(
        f"Step {n}. " + "Water the plants in the north office and tidy the desks. " * 6 for n in range(45)
    )
    text = f"{filler}\n\nA lost parking badge is replaced at reception for ten euros."
    assert len(text.split()) > 3000
    stock({**HELP, "handbook": ("Office handbook", text)})
    assert article(team.reader.resolve("I lost my parking badge, where do I get a new one?"))[1] == text


def test_a_bare_error_code_finds_the_one_article_that_has_it(team, stock):
    faults = {
        f"e{n}": ("", f"The upload stops with ERR_{n} when the file is locked.") for n in range(4000, 4080)
    }
    stock({**HELP, **faults})
    assert outcome(team.reader.resolve("ERR_4012")) == "e4012"
    assert outcome(team.reader.resolve("ERR_9977")) == "no_match"


def test_a_long_ticket_gets_the_article_of_its_one_real_question(team, stock):
    stock(HELP)
    ticket = (
        f"Hello support team,\n\nI hope you had a good weekend. {REFUND_QUESTION}\n\nKind regards,\nSam Doe\n"
        "Head of Shipping and Parcels\n\nOn Monday, Shop <shop@example.com> wrote:\n"
        + "> Your parcel has left our warehouse and will arrive within a week.\n"
        * 12
    )
    assert outcome(team.reader.resolve(ticket)) == "refunds"


@pytest.mark.parametrize(
    ("articles", "matching", "unrelated"),
    [
        (
            [
                "Возврат денег за заказ занимает пять рабочих дней.",
                "Доставка посылки курьером стоит триста рублей.",
            ],
            "Сколько дней занимает возврат денег?",
            "Как испечь хлеб на закваске дома?",
        ),
        (
            ["退款将在五个工作日内退回到您的银行卡。", "包裹通常在下单后第二天从仓库发出。"],
            "退款需要几个工作日？",
            "怎样在家里做酸面包？",
        ),
    ],
)
def test_other_alphabets_are_matched_and_not_confused(team, stock, articles, matching, unrelated):
    stock(articles)
    assert article(team.reader.resolve(matching))[1] == articles[0]
    assert outcome(team.reader.resolve(unrelated)) == "no_match"


def test_400_imported_articles_are_still_served_a_year_later_but_marked_and_listed(team, stock, later):
    stock({**HELP, **{f"shelf-{n}": ("", f"Shelf {n} holds spare cables.") for n in range(395)}})
    assert article(team.reader.resolve(REFUND_QUESTION))[0]["overdue"] is False
    later(days=365)
    front_matter, text = article(team.reader.resolve(REFUND_QUESTION))
    assert (front_matter["overdue"], front_matter["state"], text) == (True, "stale", REFUNDS)
    assert Claim.objects.filter(needs_review_at__lte=timezone.now()).count() == 400


@pytest.mark.parametrize(
    "fields", [{"sensitivity": "sensitive"}, {"audience": "selected", "shared_with": ["reader"]}]
)
def test_an_approved_claim_that_is_sensitive_or_private_is_never_quoted(team, fields):
    claim = team.approved(REFUNDS, **fields)
    assert team.reader.briefed(REFUND_QUESTION) == [claim["id"]]
    assert {outcome(caller.resolve(REFUND_QUESTION)) for caller in (team.reader, team.scout, team.ada)} == {
        "no_match"
    }


def test_a_provisional_match_is_reported_as_unreviewed_but_a_pending_one_leaves_no_trace(auto):
    auto.scout.propose("Parcels arrive within a week.", epistemic_status="inferred")
    auto.scout.propose(REFUNDS)
    assert outcome(auto.reader.resolve(REFUND_QUESTION)) == "unreviewed"
    assert outcome(auto.reader.resolve("When will my parcel arrive?")) == "no_match"


def test_a_segment_is_served_its_own_and_the_space_wide_articles_and_the_space_only_those(team, stock):
    stock({"hours": HELP["hours"]})
    stock({"refunds": HELP["refunds"]}, "support/acme")
    asked = {
        scope: outcome(team.reader.resolve(REFUND_QUESTION, scope))
        for scope in ("support", "support/acme", "support/x")
    }
    assert asked == {"support": "no_match", "support/acme": "refunds", "support/x": "no_match"}
    assert outcome(team.reader.resolve("When is the help desk open?", "support/acme")) == "hours"
    refused(team.outsider.resolve(REFUND_QUESTION, "support"), 404, "not_found")


@pytest.mark.parametrize(
    ("trouble", "why"), [("objection", "disputed"), ("change", "stale"), ("age", "stale")]
)
def test_a_troubled_best_match_gives_nothing_rather_than_the_runner_up_and_tops_the_work(
    team, later, trouble, why
):
    best = team.approved(REFUNDS, refs=["policy.md"], freshness={"mode": "time", "days": 30})
    team.approved("Refunds for gift cards take longer.")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == best["id"]
    later(days=31 if trouble == "age" else 1)
    if trouble == "objection":
        team.critic.endorse(best, "contradict")
    if trouble == "change":
        team.critic.report_change("policy.md")
    team.scribe.endorse(best, "corroborate")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == why
    assert team.row(best).lane == Lane.WITHHELD
    team.raj.review(best, "uphold" if trouble == "objection" else "reconfirm")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == best["id"]
    assert team.row(best).lane is None


def test_a_revoked_claim_is_never_served_although_chroma_holds_it(team):
    claim = team.approved(REFUNDS)
    indexing.index_all()
    team.mina.review(claim, "revoke")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "no_match"
    assert team.reader.briefed(REFUND_QUESTION) == []


@pytest.mark.parametrize("title", ['Say "no": twice', "two\nlines\n---\nid: x", "odd \x85\u2028\x7f\t\\ 😀"])
def test_any_title_leaves_the_front_matter_readable(team, later, title):
    text = f"---\r\nnot: front matter\r\n---\r\n{REFUNDS}  \n\n"
    claim = team.approved(text, title=title, key="007")
    front_matter, body = article(team.reader.resolve(REFUND_QUESTION))
    assert (front_matter["title"], front_matter["article_id"], body) == (title, "007", text)
    assert (front_matter["claim_id"], front_matter["last_reviewed"]) == (claim["id"], timezone.now().date())


@pytest.mark.parametrize(
    "request_body",
    [
        {"message": {"body": REFUND_QUESTION}, "ticket": {"id": 7}},
        {
            "payload": {"body": "How long does it take?", "subject": "My refund"},
            "message": "routed by a rule",
        },
        {"label": "refund", "body": "How long does it take?", "subject": None},
    ],
)
def test_the_message_is_found_wherever_a_router_puts_it(team, stock, request_body):
    stock(HELP)
    assert outcome(team.reader.post("/resolve?scope=support", request_body)) == "refunds"


@pytest.mark.parametrize(
    "request_body", [{}, {"label": "refund"}, {"body": " "}, {"body": 7}, [], {"body": "a\0b"}]
)
def test_a_request_with_no_usable_message_is_refused(team, request_body):
    refused(team.reader.post("/resolve?scope=support", request_body), 422, "validation_error")


@pytest.mark.parametrize(
    "text", ['"', "NEAR(a b)", "*", "%", "'; DROP TABLE claims; --", "%s %(x)s", "\u200b"]
)
def test_query_syntax_is_only_text(team, stock, text):
    stock(HELP)
    assert outcome(team.reader.resolve(text)) == "no_match"
    assert team.reader.brief(text, refs=[text], topics=["x"])["conflicts"] == []


def test_hits_and_misses_are_counted_by_label_and_article_and_change_no_knowledge(team):
    claim = team.approved(REFUNDS)
    for label, message in [("money", REFUND_QUESTION)] * 2 + [
        ("baking", "Sourdough?"),
        ("kbp_" + "aB3" * 14 + "x", "Hm"),
    ]:
        team.reader.resolve(message, label=label)
    assert set(Tally.objects.values_list("label", "outcome", "claim__digest", "count")) == {
        ("money", "served", claim["id"], 2),
        ("baking", "no_match", None, 1),
        ("(label withheld)", "no_match", None, 1),
    }
    assert team.row(claim).times_asked == 2
    assert len(team.mina.history(claim)) == 2
    assert ok(team.reader.get(f"/claims/{claim['id']}"))["last_confirmed"] == claim["last_confirmed"]
