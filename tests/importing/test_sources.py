"""An article belongs to the source that it came from."""

import pytest
from django.core.management import CommandError, call_command

from governance.errors import Invalid
from governance.models import Claim
from governance.queries.verification import faults
from tests.importing.docs_folder import DocsFolder, live, newest, run_import

OURS, THEIRS = "Welcome to the shop.", "Welcome to the depot."


@pytest.fixture
def other(docs, tmp_path):
    """An unrelated folder, which is called docs too."""
    docs.write("index.md", OURS)
    docs.sync()
    made = DocsFolder(tmp_path / "depot" / "docs")
    made.write("index.md", THEIRS)
    made.write("vans.md", "Vans leave at six.")
    return made


def test_one_source_neither_replaces_nor_retires_anothers_articles(docs, other):
    lines = other.sync(source="depot")
    assert (lines["index.md"].result, lines["vans.md"].result) == ("waiting", "approved")
    assert "“docs” holds its key" in lines["index.md"].remark
    assert "“docs” holds its key" in str(Claim.objects.get(statement=THEIRS).queued_because)
    assert set(docs.results().values()) == {"unchanged"}
    assert other.results(source="depot")["index.md"] == "unchanged"
    assert (live()["index.md"], len(live()), Claim.objects.get(statement=THEIRS).pending) == (OURS, 3, True)


def test_a_reviewer_can_hand_a_key_to_another_source_for_good(team, docs, other):
    other.sync(source="depot")
    team.mina.approve(newest("index.md"))
    assert docs.results()["index.md"] == "unchanged"
    docs.remove("index.md")
    docs.sync()
    assert live()["index.md"] == THEIRS
    other.write("index.md", "Welcome.")
    assert other.results(source="depot")["index.md"] == "approved"


def test_a_draft_takes_down_nothing_of_another_source(other):
    other.write("index.md", THEIRS, draft=True)
    assert (other.results(source="depot")["index.md"], live()["index.md"]) == ("skipped", OURS)


@pytest.mark.parametrize("is_revised", [False, True])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_replacement_takes_the_pages_key_and_retires_with_it(team, docs, is_revised, is_deleted):
    docs.write("vans.md", "Vans leave at six.")
    docs.sync()
    claim = team.scribe.propose("Vans leave at seven.", for_customers=True)
    team.mina.review(claim, "replace", other=newest("vans.md")["id"])
    if is_revised:
        team.mina.approve(team.scribe.propose("Vans leave at seven sharp.", supersedes=claim["id"]))
    docs.sync()
    space_id = team.row(claim).space_id
    assert "seven" in live()["vans.md"] and not list(faults(space_id))
    docs.remove("vans.md") if is_deleted else docs.write("vans.md", "Vans leave at six.", draft=True)
    docs.sync()
    assert list(live()) == ["hours.md"] and not list(faults(space_id))
    Claim.objects.filter(digest=claim["id"]).update(key="other.md")
    assert list(faults(space_id))


def test_a_renamed_folder_doubles_nothing_and_is_told_the_old_name(team, docs):
    docs.write("a.md", OURS)
    docs.sync()
    team.mina.review(newest("a.md"), "revoke")
    lines = docs.sync(source="handbook")
    assert ("“docs” already has 1" in lines["source"].remark, list(live())) == (True, ["hours.md"])
    lines = run_import(docs.folder.parent, source="project")
    assert {line.place: line.result for line in lines}["docs/hours.md:1"] == "waiting"


def test_a_default_name_is_refused_for_other_articles_until_it_is_given(other, capsys, transactional_db):
    with pytest.raises(CommandError, match="Give --source"):
        call_command("import", other.folder, scope="support", approve_as="ada", sync=True)
    assert live() == {"index.md": OURS, "hours.md": "We open at nine."}
    call_command("import", other.folder, scope="support", approve_as="ada", sync=True, source="docs")
    assert live() == {"index.md": THEIRS, "vans.md": "Vans leave at six."}


def test_a_default_name_serves_a_folder_that_is_edited_grows_and_shrinks(docs):
    docs.sync(is_source_guessed=True)
    docs.write("hours.md", "We open at ten.")
    docs.sync(is_source_guessed=True)
    for name in "abcd":
        docs.write(f"{name}.md", f"Gate {name} is open.")
    docs.sync(is_source_guessed=True)
    for name in "abcd":
        docs.remove(f"{name}.md")
    docs.sync(is_source_guessed=True)
    assert live() == {"hours.md": "We open at ten."}


def test_two_tables_of_one_name_that_number_their_rows_are_told_apart(team, tmp_path):
    (tmp_path / "faq.csv").write_text("id,title,text\n1,Hours,Nine\n2,Post,Monday\n")
    run_import(tmp_path / "faq.csv", is_source_guessed=True)
    (tmp_path / "faq.csv").write_text("id,title,text\n1,Vans,Six\n2,Gates,Two\n")
    with pytest.raises(Invalid, match="Give --source"):
        run_import(tmp_path / "faq.csv", is_source_guessed=True)


def test_articles_without_a_source_join_the_first_that_has_them_or_are_adopted(team, docs):
    docs.write("a.md", OURS)
    docs.write("b.md", THEIRS)
    docs.sync(source=None)
    team.mina.correct(newest("b.md"), title="Depot")
    docs.remove("a.md")
    lines = docs.sync()
    assert (lines["a.md"].result, "--adopt" in lines["source"].remark, len(live())) == ("no_source", True, 3)
    docs.remove("b.md")
    assert docs.results()["b.md"] == "retired"
    assert (docs.results(adopt=True)["a.md"], list(live())) == ("retired", ["hours.md"])


def test_a_page_keeps_its_key_when_only_its_extension_changes(docs):
    docs.sync()
    (docs.folder / "hours.md").rename(docs.folder / "hours.mdx")
    assert docs.results() == {"hours.mdx": "unchanged"}
    docs.write("hours.mdx", "We open at ten.")
    assert (docs.results(), live()) == ({"hours.mdx": "approved"}, {"hours.md": "We open at ten."})


def test_an_id_need_only_be_unique_in_its_folder_and_each_page_keeps_its_key(docs):
    docs.write("shop/a.md", OURS, id="intro")
    docs.sync()
    docs.write("depot/a.md", THEIRS, id="intro")
    docs.write("depot/b.md", "Twice.", id="intro")
    assert "depot/a.md:1" in docs.sync()["depot/b.md"].remark
    assert (live()["intro"], live()["depot/intro"]) == (OURS, THEIRS)
    docs.remove("depot/b.md")
    docs.remove("shop/a.md")
    assert docs.results() == {"hours.md": "unchanged", "depot/a.md": "unchanged", "intro": "retired"}
