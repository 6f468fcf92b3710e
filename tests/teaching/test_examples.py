import io
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from governance.models import Claim, Event, Note
from retrieval.models import Example
from retrieval.resolver import example_sets
from retrieval.teaching import examples
from tests.cast import ok, refused
from tests.jobs import run_jobs
from tests.matching.helpdesk import OTHER_LANGUAGES
from tests.teaching.conftest import MISSED

LIKE_IT = "Your courier has left the box with my neighbours"
MISTAKEN = "Can I get a refund on the tax that I paid at customs?"


def claim_of(key):
    return {"id": Claim.objects.get(key=key, live=True).digest}


def test_a_taught_question_and_those_like_it_get_the_taught_answer(desk):
    assert desk.ask(MISSED) == desk.ask(LIKE_IT) == "no_match"
    desk.teach({MISSED: "shipping"})
    assert desk.ask(f"Hello,\n{MISSED.upper()}!\n\nThanks,\nDana", label="parcels") == "shipping"
    assert desk.ask(LIKE_IT) == "shipping"
    assert (desk.ask("I forgot my password"), desk.ask("Who won the match?")) == ("password", "no_match")


def test_none_silences_a_question_and_not_the_article(desk):
    assert desk.ask(MISTAKEN) == "refunds"
    desk.teach({MISTAKEN: None})
    assert desk.ask(MISTAKEN) == desk.ask("Could I get the customs tax I paid refunded?") == "no_match"
    assert desk.ask("How long does a refund take?") == "refunds"


def test_a_repeat_replaces_the_label_and_deleting_erases_it(desk, team):
    [first] = desk.teach({MISSED: "refunds"})
    [second] = desk.teach({MISSED.lower(): claim_of("shipping")["id"][:12]})
    assert (desk.examples(), second["id"], second["article"]) == ([second], first["id"], "shipping")
    assert desk.ask(MISSED) == "shipping"
    assert team.mina.send("DELETE", f"/examples/{first['id']}").status_code == 204
    assert (desk.examples(), desk.ask(MISSED)) == ([], "no_match")
    events = Event.objects.filter(action__in=["taught", "example_deleted"])
    assert [event.data for event in events] == [{"examples": [int(first["id"])]}] * 3
    assert not Note.objects.filter(text__icontains="courier").exists()


def test_an_example_follows_its_article_through_revisions(desk, team):
    desk.teach({MISSED: "shipping"})
    revised = team.mina.correct(claim_of("shipping"), statement="Parcels arrive within a week.")
    assert desk.ask(MISSED) == desk.ask(LIKE_IT) == "shipping"
    assert desk.examples()[0]["claim_id"] == revised["id"]


def test_an_article_that_is_added_later_wins_where_none_was_taught(desk, stock):
    desk.teach({MISTAKEN: None, "Will you refund my customs tax?": None})
    stock(
        {"customs": ("Customs tax refunds", "Send us the customs receipt, and we refund the tax you paid.")}
    )
    assert desk.ask(MISTAKEN) == desk.ask("Is the customs tax refunded?") == "customs"


def test_a_rewritten_article_wins_where_none_was_taught_and_a_corrected_typo_does_not(desk, team):
    desk.teach({MISTAKEN: None})
    text = Claim.objects.get(key="refunds").statement
    team.mina.correct(claim_of("refunds"), statement=text.replace("business", "working"))
    assert desk.ask(MISTAKEN) == "no_match"
    team.mina.correct(claim_of("refunds"), statement=f"{text} We also refund customs tax.")
    assert desk.ask(MISTAKEN) == "refunds"


def test_teaching_one_of_two_opposites_does_not_draw_the_other_to_it(desk, stock):
    stock({side: (f"Turn {side} price alerts", "It is under Notifications.") for side in ("on", "off")})
    desk.teach({"How do I turn on price alerts?": "on", "Can I turn on the price alerts?": "on"})
    assert desk.ask("How do I turn off price alerts?") == "off"


def test_teaching_works_by_words_in_a_language_that_the_model_cannot_read(desk, stock):
    stock({f"ru {key}": article for key, article in OTHER_LANGUAGES["Russian"][0].items()})
    desk.teach({"Коробку оставили у соседей": "ru shipping"})
    assert desk.ask("Мою коробку оставили у соседей") == "ru shipping"
    assert desk.ask("Какая завтра погода в Москве?") == "no_match"


def test_the_floor_and_withholding_still_apply(desk, team):
    desk.teach({MISSED: "shipping"})
    team.set_policy(min_score=1)
    assert desk.ask(MISSED) == "no_match"
    team.set_policy(min_score=0.35)
    team.critic.endorse(claim_of("shipping"), "contradict")
    assert desk.ask(MISSED) == desk.ask(LIKE_IT) == "disputed"


@pytest.mark.parametrize("how", [{"approved": False}, {"sensitivity": "sensitive"}])
def test_an_example_never_serves_what_may_not_be_quoted(desk, stock, how):
    stock({"inside": ("Staff notes", "Lunch is at noon.")}, **how)
    desk.teach({MISSED: "inside"})
    assert desk.ask(MISSED) == desk.ask(LIKE_IT) == "no_match"


def test_a_segments_examples_stay_in_it_and_come_before_the_spaces(desk, stock):
    stock({"eu": ("Offices", "We are in Ghent.")}, scope="support/eu")
    refused(desk.try_teach({MISSED: "eu"}), 422, "validation_error")
    desk.teach({MISSED: "eu"}, "support/eu")
    assert [desk.ask(text) for text in (MISSED, LIKE_IT)] == ["no_match"] * 2
    desk.teach({MISSED: "shipping"})
    assert [desk.ask(MISSED, scope) for scope in ("support/eu", "support/us")] == ["eu", "shipping"]


def test_a_bad_example_is_named_and_nothing_is_stored(desk, team, monkeypatch):
    problem = refused(desk.try_teach({MISSED: "shipping", LIKE_IT: "nowhere"}), 422, "validation_error")
    assert list(problem["errors"]) == ["examples.1.article"]
    refused(
        team.mina.post("/examples", {"scope": "support", "examples": [{"question": "A"}]}),
        422,
        "validation_error",
    )
    refused(desk.try_teach({f"My key is ghp_{'a1B2' * 9}": None}), 422, "secret_detected")
    monkeypatch.setattr(examples, "MAX_EXAMPLES", 1)
    refused(desk.try_teach({MISSED: None, LIKE_IT: None}), 409, "conflict")
    assert desk.examples() == []


def test_an_example_is_masked_and_still_answers_its_question(desk):
    [taught] = desk.teach({"Ring me on 0161 496 0123 about the box": "shipping"})
    assert taught["question"] == "Ring me on [number] about the box"
    assert desk.ask("Ring me on +44 20 7946 0999 about the box") == "shipping"


def test_examples_are_listed_by_page(desk, team):
    ids = [each["id"] for each in desk.teach({f"Question {n}": None for n in range(3)})]
    first = ok(team.mina.get("/examples?scope=support&limit=2"))
    rest = ok(team.mina.get(f"/examples?scope=support&limit=2&after={first['next']}"))
    assert ([each["id"] for each in first["items"] + rest["items"]], rest["next"]) == (ids[::-1], None)


def test_examples_of_another_model_are_embedded_again(desk, team):
    desk.teach({MISSED: "shipping"})
    Example.objects.update(model="another", vector="AAAA")
    team.set_policy(k=4)
    assert (desk.ask(MISSED), desk.ask(LIKE_IT)) == ("shipping", "no_match")
    run_jobs("score_examples")
    assert desk.ask(LIKE_IT) == "shipping"


def test_a_request_that_arrives_while_examples_load_waits_for_them(monkeypatch):
    membership, second = SimpleNamespace(space_id=0, policy_stamp="new"), []

    def load(space_id):
        if not second:
            second.append(None)
            second[0] = thread.submit(example_sets.of, membership)
            wait(second, timeout=0.05)
        return SimpleNamespace(examples=[])

    monkeypatch.setattr(example_sets, "_sets", type(example_sets._sets)())
    monkeypatch.setattr(example_sets, "ExampleSet", load)
    with ThreadPoolExecutor(1) as thread:
        assert example_sets.of(membership) is second[0].result()


def test_memory_holds_only_the_spaces_last_asked(desk, team, monkeypatch):
    monkeypatch.setattr(example_sets, "MOST_IN_MEMORY", 2)
    desk.teach({MISSED: "shipping"})
    desk.ask(MISSED)
    team.outsider.resolve(MISSED)
    assert [held.examples for _, held in example_sets._sets.values()] == [[]]
    assert desk.ask(MISSED) == "shipping"


@pytest.mark.parametrize(
    "content",
    [
        f'Question;Article\r\n"{MISSED}";shipping\r\n{MISTAKEN};\r\n'.encode("utf-8-sig"),
        f"body\tarticle id\n\n{MISSED}\tshipping\n{MISTAKEN}\t".encode("utf-16"),
        f'{{"question": "{MISSED}", "article": "shipping"}}\n{{"body": "{MISTAKEN}", "answers": []}}'.encode(),
    ],
)
def test_examples_load_from_a_file(desk, tmp_path, content):
    (tmp_path / "tickets").write_bytes(content)
    call_command("teach", tmp_path / "tickets", "--scope=support", "--as=mina", stdout=io.StringIO())
    assert (desk.ask(MISSED), desk.ask(MISTAKEN)) == ("shipping", "no_match")


def test_a_files_bad_rows_are_named_and_the_others_taught(desk, team):
    file = io.BytesIO(f"question,article\n{MISSED},shipping\nA,nowhere\nB,c,d\n,refunds\n".encode())
    page = team.mina.browser().post("/s/support/answers/examples", {"file": file})
    assert [line for line, _ in page.context["problems"]] == [3, 4, 5]
    assert [each["question"] for each in desk.examples()] == [MISSED]


@pytest.mark.parametrize("is_taught_on_the_proposal", [False, True])
@pytest.mark.parametrize("fields", [{}, {"key": "dispatch"}])
def test_an_example_follows_a_replacement_which_keeps_the_key_unless_it_has_one(
    desk, is_taught_on_the_proposal, fields
):
    proposal = desk.team.scribe.propose("Orders are dispatched within two days.", **fields)
    desk.teach({MISSED: proposal["id"] if is_taught_on_the_proposal else "shipping"})
    desk.ask(MISSED)
    desk.team.mina.review(proposal, "replace", other=claim_of("shipping")["id"])
    assert desk.ask(MISSED) == desk.examples()[0]["article"] == fields.get("key", "shipping")
