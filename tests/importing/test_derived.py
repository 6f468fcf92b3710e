"""A title, ref or key that the importer derives is no edit, even of what version 0.1.0 imported."""

import pytest

from governance.actions.imports import Importer
from governance.models import Claim, Space
from governance.queries.verification import faults
from governance.rules.access import OPERATOR
from governance.rules.articles import Article
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from governance.rules.states import Lane
from tests.cast import ok, refused
from tests.importing.docs_folder import live, newest

SITE = "https://help.example/"
TEXT = "Refunds take five days."
JSON = f'{{"id": "refunds", "title": "Refunds"}}\n{TEXT}'
# Each file with its content, and the key and text that 0.1.0 read from it.
FILES = {
    "heading": ("a.md", f"# Refunds\n\n{TEXT}", "a.md", f"# Refunds\n\n{TEXT}"),
    "name": ("Refunds.md", TEXT, "Refunds.md", TEXT),
    "question": ("a.md", f"---\nquestion: How long?\n---\n{TEXT}", "a.md", TEXT),
    "shared id": ("shop/a.md", f"---\nid: intro\n---\n{TEXT}", "intro", TEXT),
    "JSON": ("a.md", JSON, "a.md", JSON),
    "for few": ("a.md", f"---\nvisibility: staff\n---\n{TEXT}", "a.md", TEXT),
}


def as_released(team, file, key, text):
    article = Article.screened(Proposal(scope="support", key=key, statement=text), file)
    Importer(Scope("support"), OPERATOR, team.ada.caller).add([article])
    return newest(key)


@pytest.fixture(params=FILES)
def old(request, team, docs):
    file, content, key, text = FILES[request.param]
    docs.write(file, content)
    docs.write("depot/a.md", "Vans leave at six.", id="intro")
    return file, as_released(team, file, key, text)


def is_whole():
    return not list(faults(Space.objects.get(name="support").id))


def test_an_article_has_the_digest_that_the_first_release_gave_it():
    assert Article.screened(Proposal(scope="support", key="a.md", statement=TEXT), "a.md").digest == (
        "f4721b9b20172eb60cc3712f4cbcee428f3963b470e62e90db6a436a0303a76f"
    )


def test_a_redaction_survives(team, docs, old):
    ok(team.ada.post(f"/claims/{old[1]['id']}/redaction", {"reason": "It named a customer"}))
    assert docs.results(url_prefix=SITE)[old[0]] == "refused"
    assert not Claim.objects.filter(statement__contains=TEXT).exists()


def test_a_revocation_survives(team, docs, old):
    team.mina.review(old[1], "revoke")
    assert docs.results(url_prefix=SITE)[old[0]] == "unchanged"
    assert Claim.objects.filter(statement__contains=TEXT).get().retired


def test_a_correction_survives(team, docs, old):
    team.mina.correct(old[1], statement="Refunds take six days.")
    assert docs.results(url_prefix=SITE)[old[0]] == "unchanged"
    assert "Refunds take six days." in live().values() and is_whole()


def test_an_objection_survives(team, docs, old):
    team.critic.endorse(old[1], "contradict")
    assert docs.results(url_prefix=SITE)[old[0]] == "unchanged"
    assert team.row(old[1]).state == "disputed" and is_whole()


def test_front_matter_that_was_served_as_text_is_taken_out(team, docs):
    docs.write("a.md", JSON)
    as_released(team, "a.md", "a.md", JSON)
    assert (docs.results()["a.md"], live()["a.md"]) == ("approved", TEXT)


def test_an_untitled_article_gains_its_title_and_is_found_by_it(team, docs):
    docs.write("Bicycle racks.md", "They are behind the building.")
    claim = as_released(team, "Bicycle racks.md", "Bicycle racks.md", "They are behind the building.")
    before = team.reader.read(claim)
    docs.sync(approver=None)
    assert team.reader.resolve("Where are the bicycle racks?").status_code == 204
    assert docs.results()["Bicycle racks.md"] == "unchanged"
    assert claim["id"] in team.reader.resolve("Where are the bicycle racks?").text
    after = team.reader.read(claim)
    assert (after["title"], after["last_reviewed"], is_whole()) == (
        "Bicycle racks",
        before["last_reviewed"],
        True,
    )
    assert "title, key or address" in team.mina.browser().get(f"/claims/{claim['id']}").text


def test_a_waiting_article_that_gains_its_title_is_found_by_it_and_must_be_read_again(team, docs):
    docs.write("Bicycle racks.md", TEXT)
    article = Article.screened(Proposal(scope="support", key="Bicycle racks.md", statement=TEXT), "a.md")
    Importer(Scope("support"), OPERATOR).add([article])
    seen = team.mina.read(newest("Bicycle racks.md"))
    docs.sync(approver=None)
    assert seen["id"] in team.mina.browser().get("/s/support/queue?q=bicycle").text
    assert (
        "title"
        in refused(team.mina.try_review(seen, "approve", seen=seen["etag"]), 409, "conflict")["detail"]
    )


def test_a_title_that_it_gains_is_tested_against_the_protected_topics(team, docs):
    docs.write("Privacy.md", TEXT)
    Importer(Scope("support"), OPERATOR).add(
        [Article.screened(Proposal(scope="support", key="Privacy.md", statement=TEXT), "a.md")]
    )
    assert not team.row(newest("Privacy.md")).protected
    docs.sync(approver=None)
    claim = team.row(newest("Privacy.md"))
    assert (claim.lane, is_whole()) == (Lane.PROTECTED, True)
    assert "protected topic privacy" in str(claim.queued_because)


def test_a_changed_question_is_an_edit(docs):
    for question in ("How long?", "How soon?"):
        docs.write("a.md", TEXT, question=question)
        assert docs.results()["a.md"] == "approved"
    assert Claim.objects.get(key="a.md", live=True).title == "How soon?"


def test_redacted_text_stays_out_when_its_derived_title_is_written_down(team, docs):
    docs.write("Refunds.md", TEXT)
    docs.sync()
    ok(team.ada.post(f"/claims/{newest('Refunds.md')['id']}/redaction", {"reason": "It named a customer"}))
    docs.write("b.md", TEXT, title="Refunds")
    assert docs.results()["b.md"] == "refused"


def test_an_article_gains_its_pages_address_and_keeps_its_id(team, docs):
    docs.sync()
    claim = newest("hours.md")
    for prefix in ("https://old.example", SITE, ""):
        assert docs.results(url_prefix=prefix) == {"hours.md": "unchanged"}
    assert team.reader.read(claim)["refs"] == [f"{SITE}hours"]
    team.scout.report_change("https://old.example/hours")
    assert team.reader.read(claim)["state"] == "validated"
    team.scout.report_change(f"{SITE}hours")
    assert team.reader.read(claim)["state"] == "stale" and is_whole()
    ok(team.ada.post(f"/claims/{claim['id']}/redaction", {"reason": "It named a customer"}))
    assert is_whole() and "example" not in str(list(Claim.objects.values()))


@pytest.mark.parametrize("url_prefix", ["", SITE])
def test_refs_that_are_edited_by_hand_still_show(docs, url_prefix):
    docs.sync()
    docs.sync(url_prefix=url_prefix)
    Claim.objects.update(refs=["https://other.example"], as_proposed={"title": "Hours", "refs": []})
    assert not is_whole()
