import json

from governance.actions.members import set_active
from governance.rules.access import OPERATOR
from retrieval.index import indexing, state
from retrieval.models import ResolutionItem, Tally
from retrieval.resolver import batches
from tests.cast import ok, refused
from tests.jobs import run_jobs
from tests.retrieval.replies import HELP, REFUND_QUESTION, REFUNDS


def submit(member, *messages):
    return member.post(
        "/resolutions", {"scope": "support", "requests": [{"body": text} for text in messages]}
    )


def read(member, batch):
    return member.get(f"/resolutions/{batch['id']}")


def test_a_batch_gets_the_answers_of_single_requests_in_order_and_its_messages_are_erased(team, stock, later):
    stock(HELP)
    messages = [REFUND_QUESTION, "Sourdough?", "When is the help desk open?"] * 20
    batch = ok(submit(team.reader, *messages), 202)
    assert ok(read(team.reader, batch))["done"] is False
    run_jobs("batches")
    singles = [team.reader.resolve(message).content.decode() or None for message in messages[:3]]
    assert ok(read(team.reader, batch)) == {"id": batch["id"], "done": True, "results": singles * 20}
    assert [bool(single) for single in singles] == [True, False, True]
    assert not ResolutionItem.objects.filter(searches__isnull=False).exists()
    refused(read(team.scout, batch), 404, "not_found")
    later(days=8)
    batches.forget_old()
    refused(read(team.reader, batch), 404, "not_found")


def test_an_article_revoked_after_it_was_chosen_is_not_handed_out(team):
    claim = team.approved(REFUNDS)
    batch = ok(submit(team.reader, REFUND_QUESTION))
    run_jobs("batches")
    team.mina.review(claim, "revoke")
    assert ok(read(team.reader, batch))["results"] == [None]


def test_a_batch_waits_out_an_outage_instead_of_answering_nothing(team, stock):
    stock(HELP)
    state.rebuild()
    batch = ok(submit(team.reader, REFUND_QUESTION))
    run_jobs("batches")
    assert ok(read(team.reader, batch))["done"] is False
    indexing.index_all()
    run_jobs("batches")
    assert ok(read(team.reader, batch))["results"][0].endswith(REFUNDS)


def test_the_batch_of_a_suspended_agent_is_dropped_with_its_messages(team):
    ok(submit(team.reader, REFUND_QUESTION))
    set_active("reader", False, by=OPERATOR)
    run_jobs("batches")
    assert not ResolutionItem.objects.exists()


def test_a_batch_that_is_too_long_or_holds_a_credential_is_not_stored(team):
    refused(submit(team.reader, *["Hello?"] * 1001), 422, "validation_error")
    problem = refused(
        submit(team.reader, "Hello?", f"My token {team.scout.token} fails"), 422, "secret_detected"
    )
    assert list(problem["errors"]) == ["requests.1"]
    assert not ResolutionItem.objects.exists()


def test_a_batch_that_waited_out_an_outage_counts_each_request_once(team, stock):
    stock(HELP)
    state.rebuild()
    ok(submit(team.reader, REFUND_QUESTION, "Sourdough?"))
    run_jobs("batches")
    indexing.index_all()
    run_jobs("batches")
    assert dict(Tally.objects.values_list("outcome", "count")) == {"served": 1, "no_match": 1}


def test_a_large_result_is_sent_in_pieces_and_an_article_revoked_meanwhile_is_left_out(team, monkeypatch):
    monkeypatch.setattr("kbportal.api.responses.WHOLE_BYTES", 500)
    claim = team.approved(REFUNDS)
    batch = ok(submit(team.reader, *[REFUND_QUESTION] * 60))
    run_jobs("batches")
    pieces = read(team.reader, batch).streaming_content
    team.mina.review(claim, "revoke")
    results = json.loads(b"".join(pieces))["results"]
    assert (len(results), results[0].endswith(REFUNDS), results[-1]) == (60, True, None)


def test_one_requesters_batches_are_capped_and_hold_up_no_other(team, monkeypatch):
    monkeypatch.setattr(batches, "MAX_WAITING", 3)
    busy = [ok(submit(team.reader, "Hello?")) for _ in range(3)]
    refused(submit(team.reader, "Hello?"), 429, "rate_limited")
    other = ok(submit(team.scout, "Hello?"))
    steps = batches.answer_waiting(ResolutionItem.objects.first().resolution.space_id)
    next(steps), next(steps)
    assert [ok(read(team.reader, batch))["done"] for batch in busy] == [True, False, False]
    assert ok(read(team.scout, other))["done"]
