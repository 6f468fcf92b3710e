import pytest
from django.core.management import call_command
from django.test import Client

from governance.errors import Unavailable
from governance.models import Claim, IndexDebt
from retrieval.index import chroma, generations, indexing, postings
from retrieval.index.chroma import Collection
from retrieval.models import IndexState, Passage, Posting, TermCount
from tests.cast import ok, refused
from tests.retrieval.replies import HELP, REFUND_QUESTION, REFUNDS, outcome

LONG = "Water the plants in the north office.\n\n" * 300 + REFUNDS


@pytest.fixture
def chroma_down(team, monkeypatch):
    """Calling it makes every use of Chroma fail; calling the result brings it back."""

    def fail(*args, **kwargs):
        raise ConnectionError

    def down():
        monkeypatch.setattr(Collection, "_open", fail)
        return monkeypatch.undo

    return down


def lose_collections():
    for collection in chroma.client().list_collections():
        chroma.client().delete_collection(collection.name)


def brief(member):
    return member.post("/briefings", {"scope": "support", "task": REFUND_QUESTION})


def test_a_short_claim_is_findable_at_once_and_a_long_one_when_the_backlog_drains(auto):
    short = auto.scout.propose("Lunch is served at noon. " * 300)
    assert (indexing.backlog(), auto.reader.briefed("when is lunch")) == (0, [short["id"]])
    long = auto.scout.propose(LONG)
    assert Client().get("/healthz").json() == {"status": "ok", "index_backlog": 1}
    indexing.index_all()
    assert (indexing.backlog(), auto.reader.briefed(REFUND_QUESTION)) == (0, [long["id"]])


def test_a_miss_is_an_error_while_approved_claims_wait_to_be_indexed(team, stock):
    stock({"long": ("", LONG)}, index=False)
    for response in (team.reader.resolve(REFUND_QUESTION), brief(team.reader)):
        refused(response, 503, "unavailable")
        assert response["Retry-After"]


def test_claims_that_the_caller_could_not_be_served_anyway_do_not_turn_a_miss_into_an_error(team, stock):
    stock({"pending": ("", LONG)}, approved=False, index=False)
    stock({"elsewhere": ("", LONG)}, "support/acme", index=False)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "no_match"


def test_a_request_indexes_the_little_that_a_crash_left_owed(team, stock):
    stock(HELP, index=False)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_with_chroma_down_reviewing_works_retrieval_fails_and_nothing_is_let_in_unchecked(auto, chroma_down):
    auto.approved("Lunch is served at noon.")
    restore = chroma_down()
    claim = auto.scout.propose(REFUNDS)
    assert (claim["state"], claim["queued_because"][0].split(":")[0]) == ("proposed", "unchecked")
    auto.mina.approve(claim)
    refused(auto.reader.resolve(REFUND_QUESTION), 503, "unavailable")
    refused(brief(auto.reader), 503, "unavailable")
    with pytest.raises(Unavailable):
        indexing.index_all()
    restore()
    indexing.index_all()
    assert outcome(auto.reader.resolve(REFUND_QUESTION)) == claim["id"]


@pytest.mark.parametrize("first_to_notice", ["resolve", "propose", "audit"])
def test_a_lost_index_is_rebuilt_and_never_read_as_empty(auto, stock, first_to_notice):
    stock(HELP)
    lose_collections()
    if first_to_notice == "resolve":
        refused(auto.reader.resolve(REFUND_QUESTION), 503, "unavailable")
    elif first_to_notice == "propose":
        assert auto.scout.propose("Lunch is served at noon.")["state"] == "proposed"
    else:
        generations.audit()
    assert indexing.backlog() >= len(HELP)
    assert outcome(auto.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_half_a_rebuilt_index_does_not_serve_the_next_best_article(team, stock, monkeypatch):
    stock({"vouchers": ("Vouchers", "Vouchers cannot be refunded, however long you keep them."), **HELP})
    generations.rebuild()
    indexing.pay_quickly([Claim.objects.get(key="vouchers").id])
    monkeypatch.setattr(indexing, "INLINE_CLAIMS", 2)
    generations.audit()
    refused(team.reader.resolve(REFUND_QUESTION), 503, "unavailable")
    indexing.index_all()
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"

    generations.audit()
    stock({f"new-{n}": ("", f"Locker {n} is free.") for n in range(5)}, index=False)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_an_index_rolled_back_to_an_older_copy_is_rebuilt_and_the_old_one_dropped(team, stock):
    stock(HELP)
    passage = Passage.objects.get(claim__key="refunds")
    old = Collection(generations.current(), passage.space_id)
    generations.audit()
    assert indexing.backlog() == 0
    old.delete([passage.id])
    generations.audit()
    indexing.index_all()
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"
    assert old.name not in [collection.name for collection in chroma.client().list_collections()]


@pytest.mark.usefixtures("transactional_db")
def test_an_index_built_with_another_model_is_an_error_until_it_is_rebuilt(team, stock):
    stock(HELP)
    IndexState.objects.update(model_identity="another model")
    assert "kbportal reindex" in refused(team.reader.resolve(REFUND_QUESTION), 503, "unavailable")["detail"]
    health = Client().get("/healthz")
    assert (health.status_code, list(health.json()["down"])) == (503, ["model"])
    call_command("reindex")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_a_judged_claim_that_is_not_indexed_yet_keeps_proposals_from_being_let_in(auto, stock):
    stock({"long": ("", LONG)}, index=False)
    assert auto.scout.propose("Lunch is served at noon.")["queued_because"][0].startswith("unchecked")


@pytest.mark.parametrize("flood", [20, 70])
def test_a_flood_of_similar_claims_does_not_hide_the_one_that_was_rejected(auto, stock, flood):
    auto.mina.review(auto.scout.propose("The office closes at five on Fridays in summer."), "reject")
    stock([f"The office closes at five on Fridays ({n})." for n in range(flood)], approved=False)
    assert auto.scribe.propose("The office closes at five on Fridays.")["queued_because"][0].startswith(
        "lookalike"
    )


def test_the_word_index_kept_step_by_step_equals_one_built_afresh(auto):
    def word_index():
        indexing.index_all()
        return [sorted(model.objects.values_list()) for model in (Posting, TermCount, Passage)]

    claims = [auto.scout.propose(text, title=title) for title, text in HELP.values()]
    auto.mina.approve(claims[0])
    auto.mina.correct(claims[0], statement="Refunds take a week.")
    auto.mina.review(claims[1], "reject")
    auto.scout.retire(claims[2])
    ok(auto.ada.post(f"/claims/{claims[3]['id']}/redaction", {"reason": "Private"}))
    auto.set_policy(mode="review")
    kept = word_index()
    generations.rebuild()
    assert word_index() == kept


def test_redaction_takes_the_text_out_of_the_index_even_while_chroma_is_down(team, chroma_down):
    claim = team.approved(REFUNDS)
    collection = Collection(generations.current(), team.row(claim).space_id)
    restore = chroma_down()
    ok(team.ada.post(f"/claims/{claim['id']}/redaction", {"reason": "Private"}))
    assert list(Passage.objects.values_list("text", "terms")) == [("", "")]
    assert not Posting.objects.exists()
    restore()
    indexing.index_all()
    assert (collection.count(), Passage.objects.count(), IndexDebt.objects.count()) == (0, 0, 0)


def test_a_dead_workers_batch_is_taken_up_when_its_lease_ends(team, stock, later, monkeypatch):
    stock(HELP, index=False)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Collection, "put", lambda *args: exit())
        indexing.index_batch()
    assert indexing.index_batch() == 0
    later(minutes=2)
    assert indexing.index_batch() == len(HELP)


def test_people_search_for_claims_holding_every_word_in_any_state(team, stock):
    stock(HELP, approved=False)
    space_id = Claim.objects.first().space_id

    def found(text):
        return set(
            Claim.objects.filter(postings.holding_every_word(space_id, text).condition).values_list(
                "key", flat=True
            )
        )

    assert (found("days"), found("Refunded days"), found("refund zebra")) == (
        {"refunds", "shipping"},
        {"refunds"},
        set(),
    )


def test_a_reviewer_sees_what_an_imported_article_resembles_and_reviews_on_without_chroma(
    team, stock, chroma_down
):
    team.approved("The freeze starts on 15 October.")
    stock(["The freeze starts on 16 October."], approved=False)
    address = f"/claims/{Claim.objects.get(status='pending').digest}"
    assert "15 October" in team.mina.browser().get(address).text
    chroma_down()
    page = team.mina.browser().get(address)
    assert (page.status_code, "15 October" in page.text) == (200, False)


def test_a_private_claim_that_waits_to_be_indexed_makes_a_miss_an_error_for_its_author_alone(team):
    team.scout.propose(LONG, audience="agent")
    refused(brief(team.scout), 503, "unavailable")
    assert ok(brief(team.reader))["items"] == []


def test_a_shared_claim_that_waits_to_be_indexed_makes_a_miss_an_error_for_those_who_ask_for_it(team, stock):
    stock({"long": ("", LONG)}, "support/acme", index=False, audience="owner")
    task = {"scope": "support", "task": REFUND_QUESTION, "shared": True}
    refused(team.reader.post("/briefings", task), 503, "unavailable")
    assert ok(brief(team.reader))["items"] == []
