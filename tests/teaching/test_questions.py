from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kbportal.backups import archive, saving
from kbportal.mcp.descriptions import TOOLS
from retrieval.models import Feedback, PendingErasure, Question
from retrieval.resolver import kept
from retrieval.teaching import feedback
from retrieval.text.masking import masked
from tests.cast import ok, refused
from tests.jobs import run_jobs
from tests.teaching.conftest import MISSED

REFUND = "How long does a refund take?"


def texts(items):
    return [item["question"] for item in items]


def test_nothing_is_kept_by_default(desk):
    desk.ask(REFUND)
    assert not Question.objects.exists()


def test_equal_questions_are_counted_together_without_their_wrapping(keeping, team):
    keeping.ask(
        f"Hi team,\n{REFUND}\n\nRegards,\nDana\n\nOn 4 Jan 2027, Sam wrote:\n> Hello", label="billing"
    )
    keeping.ask(REFUND.lower())
    ok(team.reader.post("/resolutions", {"scope": "support", "requests": [{"body": REFUND}]}))
    run_jobs("batches")
    [item] = keeping.questions()
    assert (item["question"], item["served"], item["count"]) == (REFUND, "refunds", 3)
    assert item["score"] > 0.35


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mail dana.o'neil+shop@example.co.uk now", "Mail [email] now"),
        ("Call +44 (0)161 496-0123, or 555 0100.", "Call [number], or [number]."),
        ("Card 4111 1111 1111 1111 or 4111111111111111?", "Card [number] or [number]?"),
        ("tel:5550100555", "tel:[number]"),
        ("To GB82 WEST 1234 5698 7654 32 please", "To [number] please"),
        ("I live at 12 Mill Pond Road, M1 4BT", "I live at [address], [address]"),
        ("send it to 9b mill st, m1 4bt", "send it to [address], [address]"),
        ("To 8 rue de la Paix, 75002, or Calle Mayor 14?", "To [address], or [address]?"),
        (
            "It has exp 04/29 and CVV: 123, my PIN is 4821",
            "It has exp [number] and CVV: [number], my PIN is [number]",
        ),
        *(
            (text, text)
            for text in ["Does the s3 5gb plan or the x5 2nd edition fit?", "It expires 04/05/2029"]
        ),
        ("My name is Dana van der Berg and I am locked out", "My name is [name] and I am locked out"),
        ("my name is dana okafor, where is my card", "my name is [name], where is my card"),
        (
            "This is Dana Okafor. Pay Mr. Li or my wife Zoë?",
            "This is [name]. Pay Mr. [name] or my wife [name]?",
        ),
        ("I'm Dana, where is my card? thanks, Dana", "I'm [name], where is my card? thanks, [name]"),
        *((text, text) for text in ["My name is misspelled.", "My name is not on it", "I am Premium now"]),
        *((text, text) for text in ["Error 80070005 on 2027-01-04 in 3.2.1", "I paid £1250.00 for 2 K40s"]),
    ],
)
def test_what_would_identify_a_customer_is_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize("secret", [f"\n\nThanks,\nghp_{'a1B2' * 9}", " My password is Xk29!vvq0p"])
def test_a_request_with_a_credential_is_answered_and_not_kept(keeping, secret):
    assert keeping.ask(f"How do I reset my password?{secret}") == "password"
    assert not Question.objects.exists()


def test_the_doubtful_come_first_unlike_each_other_and_the_taught_not_at_all(keeping):
    doubtful = ["Where is my box?", "Where is my box now?", "Do you have my VAT receipt from spring?"]
    for text in ["Resetting your password", "Who won the match?", *doubtful]:
        keeping.ask(text)
    first = texts(keeping.questions(2))
    assert doubtful[2] in first or "Who won the match?" in first
    assert len({*first} & {*doubtful[:2]}) == 1
    assert texts(keeping.questions())[-1] == "Resetting your password"
    keeping.teach(dict.fromkeys(doubtful))
    assert set(texts(keeping.questions())) == {"Resetting your password", "Who won the match?"}


def test_questions_expire_on_time_and_when_keeping_is_turned_off(keeping, team, later):
    keeping.ask(REFUND)
    later(days=6)
    keeping.ask(MISSED)
    later(days=1, seconds=1)
    assert texts(keeping.questions()) == [MISSED]
    run_jobs("forget_questions")
    assert Question.objects.count() == 1
    team.set_policy(keep_questions_days=0)
    assert keeping.questions() == []
    run_jobs("forget_questions")
    assert not Question.objects.exists()


def test_a_full_space_drops_the_question_asked_longest_ago(keeping, monkeypatch):
    monkeypatch.setattr(kept, "MAX_QUESTIONS", 3)
    ok(keeping.report("Reported"))
    for text in ("One", "Two", "One", "Three"):
        keeping.ask(text)
    assert set(texts(keeping.questions())) == {"Reported", "One", "Three"}


def test_a_backup_has_the_examples_and_no_question(transactional_db, keeping, tmp_path):
    keeping.ask(REFUND)
    ok(keeping.report("Reported"))
    keeping.teach({MISSED: "shipping"})
    with (tmp_path / "backup").open("wb") as file:
        saving.save(file)
    saved = {chunk.model for chunk in archive.chunks_of(tmp_path / "backup")}
    assert "retrieval.Example" in saved and saved.isdisjoint(["retrieval.Question", "retrieval.Feedback"])


@pytest.mark.sqlite
def test_a_deleted_question_leaves_the_disk_with_the_daily_job(transactional_db, keeping, team):
    keeping.ask("Where is the zqmarmot?")
    vector = Question.objects.get().vector
    assert team.mina.send("DELETE", f"/questions/{keeping.questions()[0]['id']}").status_code == 204
    assert PendingErasure.objects.exists()
    run_jobs("erase_questions")
    database = Path(connection.settings_dict["NAME"])
    on_disk = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
    assert b"Refund policy" in on_disk and b"zqmarmot" not in on_disk and vector[:40].encode() not in on_disk
    assert not PendingErasure.objects.exists()


def test_the_files_are_rewritten_only_after_a_deletion(transactional_db, keeping, team):
    def rewrites():
        with CaptureQueriesContext(connection) as queries:
            run_jobs("erase_questions")
        return any(query["sql"].startswith("VACUUM") for query in queries)

    [example] = keeping.teach({MISSED: None})
    assert not rewrites()
    team.mina.send("DELETE", f"/examples/{example['id']}")
    assert [rewrites(), rewrites()] == [True, False]


def test_feedback_reaches_reviewers_masked_changes_nothing_and_expires(desk, team, later):
    for _ in range(2):
        ok(desk.report(f"{REFUND} Mail a@example.com", "refunds", note="Ring 0161 496 0123"), 201)
    [item] = desk.questions()
    assert (item["question"], item["served"]) == (f"{REFUND} Mail [email]", "refunds")
    assert [(each["by"], each["verdict"], each["note"]) for each in item["feedback"]] == [
        ("reader", "wrong", "Ring [number]")
    ]
    assert desk.ask(f"{REFUND} Mail a@example.com") == "refunds"
    later(days=30, seconds=1)
    assert desk.questions() == []
    run_jobs("forget_questions")
    assert not Question.objects.exists() and not Feedback.objects.exists()


def test_reported_questions_come_first_until_they_are_taught_again(keeping, team):
    keeping.ask("Where is my box?")
    keeping.teach({REFUND: "refunds"})
    TOOLS["feedback"].call(team.scout.caller, {"body": REFUND, "served": "refunds", "verdict": "wrong"})
    assert texts(keeping.questions()) == [REFUND, "Where is my box?"]
    keeping.teach({REFUND: "refunds"})
    assert texts(keeping.questions()) == ["Where is my box?"]


def test_feedback_is_capped_for_each_member_and_names_only_what_it_may_see(desk, team, monkeypatch):
    monkeypatch.setattr(feedback, "MAX_WAITING", 1)
    refused(desk.report(REFUND, team.scout.propose("Still waiting.")["id"]), 422, "validation_error")
    ok(desk.report(REFUND))
    refused(desk.report(MISSED), 429, "rate_limited")
    assert Question.objects.count() == 1
    ok(desk.report(MISSED, by=team.scout))
