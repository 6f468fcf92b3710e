import pytest

from governance.actions import members
from governance.models import Claim, Episode
from governance.rules.access import OPERATOR
from tests.cast import Member, ok
from tests.importing.docs_folder import DocsFolder, newest
from tests.pages.reading import form_of, offered, submit, url_of, words


@pytest.fixture
def cleo(team):
    return Member("cleo", "person", "contributor")


def page(person, claim):
    return person.browser().get(url_of(claim))


def test_each_person_is_offered_what_they_may_do(team, cleo):
    waiting, approved = cleo.propose("Refunds take 5 days."), team.approved("Parcels leave at noon.")
    assert offered(page(team.mina, waiting)) == {"approve", "correct", "reject", "defer", "ask"}
    assert offered(page(cleo, waiting)) == {"revise", "retire"}
    assert offered(page(cleo, approved)) == {"endorse"}
    assert offered(page(team.ada, approved)) == {
        "reconfirm",
        "correct",
        "revoke",
        "endorse",
        "ask",
        "redact",
        "unpublish",
    }
    assert submit(cleo, approved, "revoke", basis="Because").status_code == 403


def test_a_member_sees_no_trace_of_what_waits_or_was_said_behind_the_scenes(team, cleo):
    seen = team.scout.observe("A private note about the ledger.")
    claim = team.scout.propose("The freeze starts on 15 October.", episodes=[seen["id"]])
    submit(team.mina, claim, "ask", text="Who told you?")
    team.mina.approve(claim)
    revision = team.scout.propose("The freeze starts on 17 October.", supersedes=claim["id"])
    lookalike = team.scribe.propose("The freeze starts on 16 October.", depends_on=[claim["id"]])
    secrets = ("private note", "Who told you", "16 October", revision["id"], lookalike["id"])
    assert [secret for secret in secrets if secret in page(team.raj, claim).text] == list(secrets)
    assert [secret for secret in secrets if secret in page(cleo, claim).text] == []
    assert page(cleo, revision).status_code == 404


def test_outside_its_space_a_shared_claim_is_text_alone(team):
    claim = team.approved("Parcels leave at noon.", audience="owner")
    team.critic.endorse(claim, "corroborate", "I watched the van")
    response = page(Member("sam", "person", "admin", space="sales"), claim)
    assert "Parcels leave at noon." in words(response)
    assert "mina" not in response.text and "I watched" not in response.text
    assert offered(response) == set()


def test_a_lone_author_is_told_how_to_get_a_review(team):
    for name in ("mina", "raj"):
        members.set_active(name, False, by=OPERATOR)
    claim = team.ada.propose("Refunds take 5 days.")
    assert "Invite a reviewer, or turn on self-approval" in words(team.ada.browser().get("/s/support/queue"))
    team.set_policy(self_approval=True)
    assert "Self-approved by ada" in words(submit(team.ada, claim, "approve"))


def test_a_revision_is_compared_with_the_live_version_in_every_field(team):
    live = team.approved("Refunds take 5 days.", sensitivity="sensitive")
    first = team.scout.propose("Refunds take 50 days.", supersedes=live["id"])
    second = team.scout.propose("Refunds take 50 days!", supersedes=first["id"])
    text = page(team.mina, second).text
    assert "<del>5</del><ins>50</ins>" in text
    assert "<del>Sensitive: never quoted</del><ins>Normal</ins>" in text


def test_a_revision_that_changes_only_why_it_never_goes_stale_shows_that(team):
    never = {"mode": "not_applicable", "rationale": "It is arithmetic"}
    live = team.approved("Two and two make four.", freshness=never)
    freshness = never | {"rationale": "It is folklore"}
    revision = team.scout.propose(live["statement"], supersedes=live["id"], freshness=freshness)
    assert "<del>arithmetic</del><ins>folklore</ins>" in page(team.mina, revision).text


def test_an_import_is_called_an_article_and_says_where_each_date_is_from(team, tmp_path):
    docs = DocsFolder(tmp_path / "docs")
    docs.write("restart.md", "Drain the node, then restart it.", last_reviewed="2020-05-24")
    docs.write("dated.md", "We open at nine.", observed_at="2020-05-24")
    docs.sync()
    said = words(page(team.mina, newest("restart.md")))
    assert "KindAn article" in said and "years ago, says its file" in said
    assert "Imported just now" in said and "seen true" not in said.lower()
    said = words(page(team.mina, newest("dated.md")))
    assert "seen true" in said and "says its file" not in said


def test_a_revision_of_a_disputed_claim_shows_the_objections_it_rules_on(team):
    live = team.approved("Refunds take 5 days.")
    team.critic.endorse(live, "contradict", "Mine took nine")
    assert "Mine took nine" in words(page(team.mina, team.scout.propose("About 5.", supersedes=live["id"])))


def test_screening_marks_are_shown_in_any_field(team):
    mail = "jo.bloggs@gmail.com"
    claim = team.scout.propose(f"Ask **{mail}**.", limitations=f"Not {mail}", refs=[f"mailto:{mail}"])
    assert page(team.mina, claim).text.count(f"<mark>{mail}</mark>") == 4


def test_a_correction_changes_only_the_fields_that_were_edited(team):
    claim = team.approved("Line one.\r\nLine two.\n", title="Two\nlines", topics=["a, b"])
    drawn = page(team.raj, claim).context["edit"].initial
    assert "Nothing is changed" in words(submit(team.raj, claim, "correct", **drawn, reason="None"))
    edits = {"segment": "eu", "freshness_mode": "time", "freshness_days": "30", "limitations": ""}
    submit(team.raj, claim, "correct", **drawn | edits, reason="Only in Europe")
    new = Claim.objects.get(live=True)
    assert (new.statement, new.title, new.topics) == ("Line one.\r\nLine two.\n", "Two\nlines", ["a, b"])
    assert (new.scope, new.freshness_days, new.limitations) == ("support/eu", 30, "")


def test_an_author_answers_revises_and_retires(team, cleo):
    claim = cleo.propose("Refunds take 5 days.")
    submit(team.mina, claim, "ask", text="Working days?", to="cleo")
    assert "answer" in offered(page(cleo, claim))
    assert "cleo answered" in words(submit(cleo, claim, "answer", text="Yes"))
    assert "waiting for review" in words(
        submit(cleo, claim, "revise", statement="Refunds take 5 working days.")
    )
    revision = {"id": Claim.objects.get(status="pending").digest}
    assert "Withdrawn by cleo" in words(submit(cleo, revision, "retire", basis="Not sure"))


def test_an_objection_names_its_rival_by_address(team, cleo):
    claim, rival = team.approved("Refunds take 5 days."), team.approved("Money comes back in a fortnight.")
    address = f"https://kb.example.com{url_of(rival)}"
    submit(cleo, claim, "endorse", verdict="contradict", basis="Mine was slow", rival=address)
    assert team.scout.read(claim)["rivals"] == [rival["id"]]


def test_an_admin_redacts_a_claim_and_its_episode(team):
    seen = team.scout.observe("The gate code is on the door.")
    claim = team.approved("The gate code is weak.", episodes=[seen["id"]])
    submit(team.ada, claim, "redact_episode", episode=seen["id"], basis="Too telling")
    response = submit(team.ada, claim, "redact", basis="Too telling")
    assert "Redacted by ada" in words(response)
    assert "gate code" not in response.text
    assert Episode.objects.get().redacted


def test_a_refused_credential_is_not_echoed(team):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    response = submit(team.mina, team.scout.propose("Refunds take 5 days."), "reject", basis=f"Use {token}")
    assert response.status_code == 400
    assert token not in response.text


def test_a_ruling_made_without_knowing_of_a_colleagues_is_held_back(team):
    claim = team.approved("Refunds take 5 days.")
    team.critic.endorse(claim, "contradict")
    seen = form_of(page(team.ada, claim), "revoke")["seen"]
    team.raj.review(claim, "uphold")
    response = submit(team.ada, claim, "revoke", basis="Critic is right", seen=seen)
    assert "raj upheld this claim" in words(response)
    assert "Critic is right" in response.text
    assert team.row(claim).live


def test_a_long_timeline_is_read_a_page_at_a_time(team):
    claim = team.scout.propose("Refunds take 5 days.")
    for number in range(55):
        ok(team.scout.post(f"/claims/{claim['id']}/comments", {"text": f"Note {number}."}))
    newest = page(team.mina, claim)
    earlier = team.mina.browser().get(url_of(claim), {"before": newest.context["timeline"].next})
    assert ("Note 54." in newest.text, "Note 0." in newest.text, "Note 0." in earlier.text) == (
        True,
        False,
        True,
    )
