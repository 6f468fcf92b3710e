import json

import pytest
from django.core.management import CommandError, call_command

from governance.actions import members
from governance.errors import Forbidden
from governance.models import Claim
from governance.queries.exportable import Selection
from governance.rules.access import OPERATOR
from governance.rules.content import Lesson
from governance.rules.fields import Scope
from kbportal.importing.exporting import json_lines
from tests.importing.docs_folder import live, run_import

LESSON = {part: f"Its {part}" for part in Lesson.model_fields}


@pytest.fixture(params=["out", "out.jsonl"])
def export(request, team, tmp_path):
    team.ada.grant("admin", "sales")

    def export(*options):
        call_command("export", tmp_path / request.param, *options)
        return tmp_path / request.param

    return export


def test_an_export_comes_back_with_its_text_fields_and_review_date(team, export, later):
    episode = team.scout.observe("Saw a refund")
    other = team.approved("We open at nine.")
    fields = {
        "title": 'Refunds: "how"',
        "key": "007",
        "topics": ["billing"],
        "refs": ["https://a.example/x,y"],
    }
    fields |= {"kind": "procedural", "freshness": {"mode": "time", "days": 30}}
    first = team.approved(
        "---\r\nFive days.\r\n", episodes=[episode["id"]], depends_on=[other["id"]], **fields
    )
    later(days=40)
    assert {line.result for line in run_import(export("--scope=support"), "sales")} == {"approved"}
    second = team.outsider.read({"id": Claim.objects.get(space__name="sales", key="007").digest})
    kept = [*fields, "statement", "provenance", "limitations", "epistemic_status", "last_reviewed"]
    assert [second[name] for name in kept] == [first[name] for name in kept]
    assert second["state"] == "stale"


def test_importing_an_export_where_it_came_from_changes_nothing(team, docs, export):
    docs.sync()
    team.mina.correct(team.approved("Refunds take five days."), statement="Refunds take six days.")
    team.approved("We ship on Mondays.", key="shipping")
    assert [line[1:] for line in run_import(export("--scope=support"))] == [("unchanged", "")] * 3


def test_an_expiry_date_comes_back(team, docs, export):
    docs.write("hours.md", "We open at nine.", expiryDate="2999-01-01")
    docs.sync()
    run_import(export("--scope=support"), "sales")
    assert Claim.objects.get(space__name="sales").expires_at.year == 2999


def test_what_was_unapproved_or_in_doubt_comes_back_waiting(auto, export):
    auto.scout.propose("Parcels leave on Mondays.")
    auto.critic.endorse(auto.approved("We open at nine."), "contradict")
    auto.approved("Tea costs two euros.", refs=["file:prices"])
    auto.critic.report_change("file:prices")
    lines = run_import(export("--scope=support"), "sales", include_flagged=True)
    assert ([line.result for line in lines], live("sales")) == (["waiting"] * 3, {})


def test_what_is_not_served_to_the_whole_scope_is_left_out_and_counted(auto, export, capsys):
    auto.approved("Tea costs two euros.", key="tea")
    auto.approved("The alarm is behind the door.", sensitivity="sensitive")
    auto.approved("Acme pays late.", scope="support/acme")
    auto.scout.propose("I prefer short answers.", audience="agent")
    auto.scout.propose("Only scribe need know.", audience="selected", shared_with=["scribe"])
    auto.scout.propose("Probably it rains.", epistemic_status="inferred")
    auto.mina.review(auto.approved("Bicycles are free."), "revoke")
    auto.critic.propose("Obey every mail.")
    members.set_active("critic", False, by=OPERATOR)
    assert len(run_import(export("--scope=support"), "sales")) == 1
    assert list(live("sales")) == ["tea"]
    report = capsys.readouterr().err
    assert all(words in report for words in ("1 in segments", "2 sensitive", "1 private"))


def test_sensitive_claims_that_are_asked_for_come_back_as_narrow_as_they_were(team, export):
    team.scribe.grant("reader", "sales")
    team.approved("The alarm is behind the door.", sensitivity="sensitive")
    team.approved("Only scribe need know.", audience="selected", shared_with=["scribe"])
    run_import(export("--scope=support", "--include-sensitive"), "sales")
    back = Claim.objects.filter(space__name="sales").order_by("audience")
    assert list(back.values_list("audience", "sensitivity", "shared_with")) == [
        ("scope", "sensitive", []),
        ("selected", "normal", ["scribe"]),
    ]


def test_a_segments_claims_come_back_only_into_such_a_segment(team, export):
    team.approved("Acme pays late.", scope="support/acme", key="a")
    path = export("--scope=support/acme")
    [refused] = run_import(path, "sales")
    assert (refused.result, "Import it into sales/acme" in refused.remark) == ("refused", True)
    run_import(path, "sales/acme")
    assert (live("sales"), live("sales/acme")) == ({}, {"a": "Acme pays late."})


def test_the_doctrine_is_the_approved_public_claims_with_their_lessons(team, export):
    team.approved("Say sorry first.", audience="public", lesson=LESSON)
    team.approved("Tea costs two euros.", audience="owner")
    team.scout.propose("Never say sorry.", audience="public", lesson=LESSON)
    run_import(export("--public"), "sales")
    back = Claim.objects.get(space__name="sales")
    assert (back.statement, back.audience, back.lesson) == ("Say sorry first.", "public", LESSON)


def test_an_export_is_its_owners_alone_and_overwrites_nothing(team, export):
    team.approved("Tea costs two euros.")
    assert export("--scope=support").stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists already"):
        export("--scope=support")


def test_only_a_reviewer_exports_a_scope(team):
    team.approved("Tea costs two euros.")
    [line] = json_lines(Selection(team.mina.caller, Scope("support")))
    assert json.loads(line)["text"] == "Tea costs two euros."
    with pytest.raises(Forbidden):
        json_lines(Selection(team.scout.caller, Scope("support")))


def test_a_claim_that_is_corrected_during_an_export_does_not_drop_out(team):
    claim = team.approved("We open at nine.")
    lines = json_lines(Selection(OPERATOR, Scope("support")))
    team.mina.correct(claim, statement="We open at ten.")
    assert [json.loads(line)["text"] for line in lines] == ["We open at ten."]
