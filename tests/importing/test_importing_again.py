import random

import pytest

from governance.models import Claim, Space
from governance.queries.verification import faults
from tests.cast import ok
from tests.importing.docs_folder import live, newest

FIVE, SIX, TEN = (f"Refunds take {days} days." for days in ("five", "six", "ten"))


@pytest.fixture
def imported(docs):
    docs.write("a.md", FIVE)
    docs.sync()
    return docs


def pending():
    return list(Claim.objects.filter(status="pending").values_list("statement", flat=True))


def test_only_a_change_of_a_byte_makes_a_revision(team, imported):
    first = newest("a.md")
    assert set(imported.results().values()) == {"unchanged"}
    imported.write("a.md", FIVE + "\n")
    assert imported.results() == {"a.md": "approved", "hours.md": "unchanged"}
    assert team.mina.read(newest("a.md"))["supersedes"] == first["id"]


def test_a_file_that_has_its_own_id_can_move_without_a_revision(docs):
    docs.write("a.md", FIVE, id="refunds")
    docs.sync()
    (docs.folder / "a.md").rename(docs.folder / "b.md")
    assert set(docs.results().values()) == {"unchanged"}


def test_a_waiting_revision_is_replaced_by_the_next_and_withdrawn_by_a_revert(imported):
    for text, waiting in ((SIX, [SIX]), (TEN, [TEN]), (FIVE, []), (SIX, [SIX])):
        imported.write("a.md", text)
        imported.sync(approver=None)
        assert (pending(), live()["a.md"]) == (waiting, FIVE)


def test_an_approver_approves_what_an_earlier_import_left_waiting(docs):
    docs.sync(approver=None)
    assert (docs.results(), Claim.objects.count()) == ({"hours.md": "approved"}, 1)


def test_a_correction_outlasts_the_unchanged_file_and_an_edit_waits(team, imported):
    team.mina.correct(newest("a.md"), statement=SIX)
    assert imported.results()["a.md"] == "unchanged"
    imported.write("a.md", TEN)
    assert "correction" in imported.sync()["a.md"].remark
    assert "correction" in imported.sync(include_flagged=True)["a.md"].remark
    assert (live()["a.md"], pending()) == (SIX, [TEN])
    team.mina.approve(newest("a.md"))
    imported.write("a.md", FIVE)
    assert imported.results()["a.md"] == "approved"


def test_edit_and_approve_is_a_correction_too(team, docs):
    docs.sync(approver=None)
    team.mina.correct(newest("hours.md"), statement="We open at ten.")
    assert (docs.results(), live()) == ({"hours.md": "unchanged"}, {"hours.md": "We open at ten."})


def test_deleting_and_restoring_a_file_does_not_undo_a_correction(team, imported):
    team.mina.correct(newest("a.md"), statement=SIX)
    imported.remove("a.md")
    assert imported.results()["a.md"] == "retired"
    imported.write("a.md", FIVE)
    assert imported.results()["a.md"] == "waiting"


def test_an_article_moved_by_a_correction_still_answers_to_its_own_source(team, imported):
    team.mina.correct(newest("a.md"), scope="support/acme")
    imported.remove("a.md")
    assert "a.md" not in imported.results(scope="support/acme")
    assert "a.md" in live("support/acme")
    assert imported.results()["a.md"] == "retired"


def test_an_agents_claim_is_neither_overwritten_nor_retired(team, docs):
    team.approved(FIVE, key="a.md")
    docs.write("a.md", SIX)
    assert docs.results()["a.md"] == "waiting"
    docs.remove("a.md")
    docs.sync()
    assert (live()["a.md"], pending()) == (FIVE, [])


@pytest.mark.parametrize(("approver", "verdict"), [(None, "reject"), ("ada", "revoke")])
def test_what_people_rejected_by_people_stays_out_until_its_file_changes(team, docs, approver, verdict):
    docs.sync(approver=approver)
    team.mina.review(newest("hours.md"), verdict)
    line = docs.sync()["hours.md"]
    assert (line.result, "People have ruled" in line.remark, live()) == ("unchanged", True, {})
    docs.write("hours.md", "We open at ten.")
    assert docs.results() == {"hours.md": "approved"}


def test_a_revision_that_closes_objections_says_so(team, imported):
    team.critic.endorse(newest("a.md"), "contradict")
    imported.sync()
    assert team.row(newest("a.md")).state == "disputed"
    imported.write("a.md", SIX)
    assert "objections" in imported.sync()["a.md"].remark


def test_without_sync_a_missing_file_changes_nothing(imported):
    imported.remove("a.md")
    assert (imported.results(sync=False), live()["a.md"]) == ({"hours.md": "unchanged"}, FIVE)


def test_sync_without_an_approver_asks_once_and_takes_it_back_if_the_file_returns(team, imported):
    imported.remove("a.md")
    assert imported.results(approver=None)["a.md"] == "retirement_requested"
    assert team.reader.read(newest("a.md"))["retirement_requested"]
    imported.write("a.md", FIVE)
    imported.sync(approver=None)
    assert not team.reader.read(newest("a.md"))["retirement_requested"]
    imported.remove("a.md")
    imported.sync(approver=None)
    team.mina.review(newest("a.md"), "uphold")
    assert "a.md" not in imported.results(approver=None)


def test_a_key_that_returns_revises_the_retired_claim(team, imported):
    first = newest("a.md")
    imported.write("a.md", FIVE, draft=True)
    imported.sync()
    assert team.mina.read(first)["state"] == "retired"
    imported.write("a.md", FIVE)
    imported.sync()
    assert team.reader.read(newest("a.md"))["supersedes"] == first["id"]


@pytest.mark.parametrize("damaged", ["---\nid: [a\n---\nText", "---\nfreshness: 0 days\n---\nText"])
def test_a_file_that_cannot_be_read_is_not_taken_for_deleted(imported, damaged):
    imported.write("a.md", damaged)
    assert (imported.results()["a.md"], live()["a.md"]) == ("refused", FIVE)


def test_an_empty_folder_retires_nothing(imported):
    imported.remove("a.md")
    imported.remove("hours.md")
    assert (imported.results(), len(live())) == ({"sync": "refused"}, 2)


@pytest.mark.parametrize("versions", [[FIVE], [FIVE, SIX]])
def test_redacted_text_does_not_come_back_under_any_name_but_a_rewrite_does(team, docs, versions):
    for text in versions:
        docs.write("a.md", text)
        docs.sync()
    ok(team.ada.post(f"/claims/{newest('a.md')['id']}/redaction", {"reason": "It named a customer"}))
    docs.write("copy.md", versions[-1])
    assert docs.results() == {"a.md": "refused", "copy.md": "refused", "hours.md": "unchanged"}
    assert not Claim.objects.filter(statement=versions[-1]).exists()
    docs.write("a.md", TEN)
    assert docs.results()["a.md"] == "approved"


@pytest.mark.parametrize("seed", range(3))
def test_the_live_articles_equal_the_folder_whatever_happens_to_it(docs, seed):
    chance = random.Random(seed)
    names, files, earlier = ["a.md", "b.md", "c.md"], {}, [{}]
    for _ in range(25):
        one, other = chance.sample(names, 2)
        match chance.choice(["edit", "edit", "rename", "copy", "delete", "go back"]):
            case "rename" if one in files:
                files[other] = files.pop(one)
            case "copy" if one in files:
                files[other] = files[one]
            case "delete":
                files.pop(one, None)
            case "go back":
                files = dict(chance.choice(earlier[-3:]))
            case _:
                files[one] = chance.choice([FIVE, FIVE.upper(), SIX])
        earlier.append(dict(files))
        for name in names:
            (docs.folder / name).unlink(missing_ok=True)
        for name, text in files.items():
            docs.write(name, text)
        if chance.random() < 0.3:
            docs.sync(approver=None, sync=chance.random() < 0.5)
            continue
        docs.sync()
        assert (live(), pending()) == ({"hours.md": "We open at nine.", **files}, [])
        assert not Claim.objects.filter(retirement_requested=True).exists()
    assert list(faults(Space.objects.get(name="support").id)) == []
