import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from governance.errors import Unavailable
from governance.models import Claim
from retrieval.index import checks, chroma, embedding, indexing, neighbours, postings, state, storing, vectors
from retrieval.index.chroma import Collection
from retrieval.models import ChromaCollection, IndexState, Passage, Posting, TermCount, Vector
from retrieval.search.search import Search
from tests.cast import ok, refused
from tests.jobs import run_jobs
from tests.retrieval.replies import HELP, REFUND_QUESTION, REFUNDS, outcome

LONG = "".join(f"Water plant {n} in the north office.\n\n" for n in range(300)) + REFUNDS


@pytest.fixture
def chroma_down(team, monkeypatch):
    """Calling it makes every use of Chroma fail; calling the result brings it back."""

    def fail(*args, **kwargs):
        raise ConnectionError

    def down():
        monkeypatch.setattr(Collection, "_open", fail)
        return monkeypatch.undo

    return down


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the model has been run on, with nothing remembered from earlier tests."""
    texts, embed = [], embedding.Embedder.embed
    monkeypatch.setattr(vectors, "MOST_AWAITING_A_WRITE", 0)
    monkeypatch.setattr(
        embedding.Embedder, "embed", lambda self, given: texts.extend(given) or embed(self, given)
    )
    return texts


def brief(member, **fields):
    return member.post("/briefings", {"scope": "support", "task": REFUND_QUESTION, **fields})


def health():
    reply = Client().get("/healthz").json()
    return list(reply.get("down", [])), reply["index_backlog"]


@pytest.mark.parametrize("how", ["proposal", "import", "correction", "shared"])
def test_a_claim_is_findable_from_the_moment_that_it_is_live(auto, stock, how):
    stock({"vouchers": ("Vouchers", "Vouchers cannot be refunded, however long you keep them.")})
    if how == "correction":
        auto.mina.correct(auto.approved("Lunch is served at noon."), statement=LONG)
    elif how == "proposal":
        auto.approved(LONG)
    else:
        stock({"long": ("", LONG)}, index=False, **({"audience": "owner"} if how == "shared" else {}))
    claim = Claim.objects.get(statement=LONG)
    for _ in ("before Chroma has it", "after"):
        assert auto.reader.resolve(REFUND_QUESTION).content.decode().endswith(LONG)
        assert claim.digest in auto.reader.briefed(REFUND_QUESTION)
        assert auto.outsider.briefed(REFUND_QUESTION, shared=True) == [claim.digest] * (how == "shared")
        indexing.index_all()
    assert health() == ([], 0)


def test_an_article_is_found_by_its_error_code_as_soon_as_it_is_approved(team, stock):
    stock({f"code-{n}": ("", f"Error E{4000 + n} means that the upload failed.") for n in range(40)})
    claim = team.mina.approve(team.scout.propose("QX7731 shows when the paper tray is empty.", key="tray"))
    assert claim["id"] in team.reader.briefed("Error QX7731 means what?", limit=3)


@pytest.mark.usefixtures("transactional_db")
def test_a_correction_during_a_search_does_not_leave_the_runner_up(team, stock, monkeypatch):
    stock({"vouchers": ("Vouchers", "Vouchers cannot be refunded, however long you keep them.")})
    claim, start = team.approved(REFUNDS), Search.__init__

    def correct():
        team.mina.correct(claim, statement=f"{REFUNDS} Ask your bank after that.")
        connection.close()

    def start_after_a_correction(*args, **kwargs):
        monkeypatch.undo()
        with ThreadPoolExecutor(1) as thread:
            thread.submit(correct).result()
        start(*args, **kwargs)

    monkeypatch.setattr(Search, "__init__", start_after_a_correction)
    assert team.reader.resolve(REFUND_QUESTION).content.decode().endswith(REFUNDS)
    assert team.reader.resolve(REFUND_QUESTION).content.decode().endswith("Ask your bank after that.")


@pytest.mark.parametrize("titled", [False, True])
def test_copies_of_a_passage_hide_no_other_claim(team, stock, titled):
    notice = "Questions about a refund to your card go to the help desk."
    stock({f"copy-{n}": (f"Note {n}" * titled, notice) for n in range(300)})
    stock(HELP)
    assert titled or Vector.objects.count() == Passage.objects.count() - 299
    for key, (title, text) in HELP.items():
        assert outcome(team.reader.resolve(f"{title}: {text}")) == key
    assert Claim.objects.get(key="refunds").digest in team.reader.briefed(notice, limit=5)


def test_articles_written_from_one_template_hide_no_other_claim(team, stock, monkeypatch):
    stock(HELP)
    stock({f"shelf-{n}": ("", f"Shelf {n}.") for n in range(1500)})
    space_id, generation = Claim.objects.first().space_id, IndexState.objects.get().generation
    ids, stored = vectors.read_after(space_id, 0)
    asked = [f"{start} {title}" for title, _ in HELP.values() for start in ("", "What about", "Help:")]
    for large in (neighbours.LARGE, 1000):
        monkeypatch.setattr(neighbours, "LARGE", large)
        for vector in embedding.embedder().embed([*asked, REFUND_QUESTION]):
            [best, *_] = neighbours.Neighbours(space_id).nearest(vector, 48)
            assert best.vector == ids[(stored @ vector).argmax()]
    list(checks.full_check())
    assert IndexState.objects.get().generation == generation


def test_a_revision_embeds_only_what_changed_and_a_rebuild_nothing(team, embedded):
    claim = team.approved(LONG)
    embedded.clear()
    team.mina.correct(claim, statement=f"{LONG} Really.")
    assert len(set(embedded)) == 1
    embedded.clear()
    state.rebuild()
    indexing.index_all()
    assert embedded == []


def test_with_chroma_down_answers_are_the_same_and_it_catches_up_afterwards(auto, stock, chroma_down):
    stock(HELP)
    restore = chroma_down()
    claim = auto.scout.propose("Lunch is served at noon.")
    assert outcome(auto.reader.resolve(REFUND_QUESTION)) == "refunds"
    assert auto.reader.briefed("when is lunch")[0] == claim["id"]
    run_jobs(state.JOB)
    assert health() == ([], 1)
    restore()
    run_jobs(state.JOB)
    assert health() == ([], 0)


def scramble(path):
    path.write_bytes(random.Random(1).randbytes(path.stat().st_size))


DAMAGE = {
    "deleted": shutil.rmtree,
    "database scrambled": lambda folder: [scramble(path) for path in folder.rglob("*.sqlite3")],
    "segment emptied": lambda folder: [path.write_bytes(b"") for path in folder.rglob("*.bin")],
    "segment deleted": lambda folder: [
        shutil.rmtree(path.parent) for path in list(folder.rglob("header.bin"))
    ],
    "vectors zeroed": lambda folder: [
        path.write_bytes(bytes(path.stat().st_size)) for path in folder.rglob("data_level0.bin")
    ],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_chroma_changes_no_answer_and_is_repaired(team, stock, settings, monkeypatch, damage):
    # So that its graph is in files, as it is in a larger space, and not replayed from its log.
    monkeypatch.setitem(chroma.CONFIGURATION, "hnsw", {"space": "cosine", "sync_threshold": 2})
    stock(HELP)
    before = state.usable().generation
    list(checks.full_check())
    assert state.usable().generation == before
    chroma.close()
    DAMAGE[damage](settings.DATA_DIR / "chroma")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"
    run_jobs("check_index", state.JOB)
    after = state.usable().generation
    assert [path.name for path in (settings.DATA_DIR / "chroma").iterdir()] == [after] != [before]
    assert Collection(after, Claim.objects.first().space_id).count() == Vector.objects.count()
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"


def test_one_wrong_vector_in_chroma_is_found_by_the_full_check(team, stock):
    stock([f"Locker {n} is on floor {n * 7}." for n in range(30)])
    collection, last = (
        Collection(state.usable().generation, Claim.objects.first().space_id),
        Vector.objects.last(),
    )
    collection.put([last.id], embedding.embedder().embed(["Sourdough"]))
    run_jobs(checks.FULL_CHECK_JOB)
    assert state.usable().generation != collection.generation


@pytest.mark.parametrize("model", [Passage, Vector, Posting, TermCount])
def test_rows_lost_from_the_index_in_sql_are_noticed_and_made_again(team, stock, model):
    stock(HELP)
    rows = model.objects.count()
    model.objects.first().delete()
    run_jobs(checks.FULL_CHECK_JOB)
    assert health()[0] == ["index"]
    run_jobs(state.JOB)
    assert (model.objects.count(), health()) == (rows, ([], 0))


def test_during_a_rebuild_reads_fail_until_all_that_they_could_be_served_is_indexed(team, stock, monkeypatch):
    stock({"vouchers": ("Vouchers", "Vouchers cannot be refunded, however long you keep them."), **HELP})
    stock({"elsewhere": ("", "Parking is free.")}, "support/acme")
    stock({"waiting": ("", "Lunch is served at noon.")}, approved=False)
    team.scout.propose("My own note on refunds.", audience="agent")
    state.rebuild()
    monkeypatch.setattr(indexing, "STEP_CLAIMS", 1)
    steps = indexing.index_space(Claim.objects.first().space_id)
    for _ in range(len(HELP) + 1):
        for response in (team.reader.resolve(REFUND_QUESTION), brief(team.reader)):
            refused(response, 503, "unavailable")
        next(steps)
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"
    assert ok(brief(team.reader))["items"]
    refused(brief(team.scout), 503, "unavailable")
    assert health()[0] == ["index"]
    list(steps)
    assert health() == ([], 0)


def test_a_shared_claim_that_a_rebuild_has_not_reached_fails_those_who_ask_for_it(team, stock):
    stock({"refunds": ("", REFUNDS)}, audience="owner")
    state.rebuild()
    refused(brief(team.outsider, scope="sales", shared=True), 503, "unavailable")
    assert ok(brief(team.outsider, scope="sales"))["items"] == []


@pytest.mark.usefixtures("transactional_db")
def test_an_index_of_another_model_is_an_error_until_it_is_rebuilt_and_writing_goes_on(team, stock):
    stock(HELP)
    IndexState.objects.update(model_identity="another model")
    assert "kbportal reindex" in refused(team.reader.resolve(REFUND_QUESTION), 503, "unavailable")["detail"]
    assert health()[0] == ["model"]
    claim = team.approved("Lunch is served at noon.")
    with pytest.raises(Unavailable):
        list(indexing.index_space(team.row(claim).space_id))
    call_command("reindex")
    assert outcome(team.reader.resolve(REFUND_QUESTION)) == "refunds"
    assert team.reader.briefed("when is lunch")[0] == claim["id"]


def test_a_judged_claim_that_is_not_indexed_yet_keeps_proposals_from_being_let_in(auto, stock):
    stock(HELP)
    state.rebuild()
    assert auto.scout.propose("Lunch is served at noon.")["queued_because"][0].startswith("unchecked")


def test_only_so_many_small_spaces_get_a_collection(team, stock, monkeypatch):
    monkeypatch.setattr(indexing, "COLLECTIONS_FOR_ANY_SPACE", 1)
    monkeypatch.setattr(indexing, "LARGE_SPACE", len(HELP))
    team.outsider.propose("Deals close on Fridays.")
    indexing.index_all()
    stock({"refunds": HELP["refunds"]})
    assert (ChromaCollection.objects.count(), outcome(team.reader.resolve(REFUND_QUESTION))) == (1, "refunds")
    stock(HELP)
    assert (ChromaCollection.objects.count(), outcome(team.reader.resolve(REFUND_QUESTION))) == (2, "refunds")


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
    state.rebuild()
    assert word_index() == kept


def test_redaction_takes_the_text_and_its_vector_out_of_sql_at_once(team, chroma_down):
    claim = team.approved(REFUNDS)
    indexing.index_all()
    chroma_down()
    ok(team.ada.post(f"/claims/{claim['id']}/redaction", {"reason": "Private"}))
    assert [model.objects.count() for model in (Passage, Vector, Posting, TermCount)] == [0] * 4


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


def test_a_reviewer_sees_what_an_imported_article_resembles(team, stock):
    team.approved("The freeze starts on 15 October.")
    stock(["The freeze starts on 16 October."], approved=False)
    assert (
        "15 October" in team.mina.browser().get(f"/claims/{Claim.objects.get(status='pending').digest}").text
    )


def test_a_collection_that_a_late_batch_brings_back_during_an_erasure_is_still_dropped(team, monkeypatch):
    team.approved(REFUNDS)
    indexing.index_all()
    replaced, drop = IndexState.objects.get().generation, chroma.drop
    state.replace_collections()

    def drop_before_a_late_batch(*arguments):
        drop(*arguments)
        indexing._drop_if_replaced(replaced)

    with monkeypatch.context() as patch:
        patch.setattr(chroma, "drop", drop_before_a_late_batch)
        storing.erase()
    assert replaced in IndexState.objects.get().outdated
    storing.erase()
    assert IndexState.objects.get().outdated == []
