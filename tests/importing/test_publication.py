"""Imported articles are for customers unless the import, their file or a reviewer says otherwise."""

import pytest
from django.core.management import call_command

from governance.models import Claim
from governance.queries.verification import faults
from tests.importing.docs_folder import newest, run_import


def published(space="support"):
    claims = Claim.objects.filter(space__name=space)
    assert list(faults(claims[0].space_id)) == []
    return {claim.key for claim in claims if claim.published}


def test_the_flag_and_the_file_apply_to_unchanged_text_and_the_report_says_which(
    docs, capsys, transactional_db
):
    docs.write("rota.md", "Mina opens on Mondays.", for_customers=False)
    docs.write("safe.md", "The safe is behind the map.", sensitivity="sensitive")
    command = ("import", docs.folder, "--scope=support", "--approve-as=ada")
    call_command(*command)
    assert published() == {"hours.md"}
    report = capsys.readouterr().out
    assert "For customers: 1. Internal: 2." in report
    assert "rota.md:1: approved. Its file keeps it internal." in report

    call_command(*command, "--internal")
    assert published() == set()
    assert "For customers: 0. Internal: 3." in capsys.readouterr().out
    docs.write("rota.md", "Mina opens on Mondays.")
    assert set(docs.results().values()) == {"unchanged"}
    assert (published(), Claim.objects.count()) == ({"hours.md", "rota.md"}, 3)


def test_without_an_approver_an_import_keeps_back_at_once_but_only_asks_to_publish(docs, team):
    docs.sync()
    docs.write("hours.md", "We open at ten.")
    docs.sync(approver=None, internal=True)
    assert published() == set()
    team.mina.approve(newest("hours.md"))
    assert "until reviewers agree" in docs.sync(approver=None)["hours.md"].remark
    assert published() == set()
    team.mina.review(newest("hours.md"), "publish")
    assert published() == {"hours.md"}


def test_an_import_is_one_vote_of_the_quorum(docs, team):
    docs.sync(internal=True)
    team.set_policy(required_approvals=2)
    docs.sync()
    docs.sync()
    assert published() == set()


def test_no_import_undoes_an_unpublish_until_a_reviewer_does(docs, team):
    docs.sync()
    team.mina.review(newest("hours.md"), "unpublish")
    for text in ("We open at nine.", "We open at ten.", "We open at noon."):
        docs.write("hours.md", text, for_customers=True)
        assert "A reviewer made it internal" in docs.sync()["hours.md"].remark
        assert published() == set()
    team.mina.review(newest("hours.md"), "publish")
    docs.write("hours.md", "We open at eight.")
    docs.sync()
    assert published() == {"hours.md"}


@pytest.mark.parametrize("name", ["out", "out.jsonl"])
def test_an_export_keeps_it(team, tmp_path, name):
    team.ada.grant("admin", "sales")
    team.approved("We open at nine.", key="hours")
    team.approved("Mina opens on Mondays.", key="rota", for_customers=False)
    call_command("export", tmp_path / name, "--scope=support")
    run_import(tmp_path / name, "sales")
    assert published("sales") == {"hours"}
