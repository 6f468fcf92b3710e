"""Imports over the API, of archives and single files."""

import gzip
import io
import os
import re
import stat
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from governance.actions import tokens
from governance.models import Claim, Upload
from governance.rules.access import OPERATOR
from kbportal.importing import archives
from tests.cast import ok, refused
from tests.governance.test_redaction import tables_holding
from tests.importing.docs_folder import live
from tests.jobs import run_jobs
from tests.programs import program

IMPORTS = "/imports?scope=support&source=handbook"
PAGES = {"hours.md": "We open at nine.", "café/tea.md": "Tea is free."}


def zipped(files, **options):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", options.pop("method", zipfile.ZIP_DEFLATED)) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def tarred(files, kind=tarfile.REGTYPE):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.size = tarfile.DIRTYPE if name.endswith("/") else kind, len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def publish(team, body, query="&approve=true"):
    started = ok(team.ada.post(IMPORTS + query, body), 202)
    assert not started["done"]
    run_jobs("uploads")
    return ok(team.ada.get(f"/imports/{started['id']}"))


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("top", ["", "./", "shop-4f2a9c/"])
def test_an_archive_is_imported_as_its_folder_would_be(team, pack, top):
    files = {top + name: text for name, text in {**PAGES, "logo.png": "PNG", "_drafts/a.md": "Soon."}.items()}
    reply = publish(team, pack({**({top: ""} if top else {}), **files, "__MACOSX/._a.md": "x"}))
    assert (reply["ok"], reply["summary"], live()) == (True, "2 approved, 3 skipped", PAGES)
    assert {"place": "logo.png:1", "result": "skipped", "remark": "It is not Markdown."} in reply["report"]


def test_a_dry_run_reports_what_a_sync_would_do_and_a_mistyped_one_is_refused(team):
    publish(team, zipped(PAGES))
    body = zipped({"hours.md": "We open at ten."})
    reply = publish(team, body, "&approve=true&sync=true&dry_run=true")
    assert (reply["counts"], live()) == ({"approved": 1, "retired": 1}, PAGES)
    refused(team.ada.post(f"{IMPORTS}&approve=true&dry-run=true", body), 422, "validation_error")


@pytest.mark.parametrize(
    ("body", "query", "key"),
    [
        ("id;text\nhours;We open at nine.", "", "hours"),
        ('{"id": "hours", "text": "We open at nine."}\n', "", "hours"),
        ("---\nid: hours\n---\nWe open at nine.", "", "hours"),
        ("We open at nine.", "", "handbook.md"),
        ("We open at nine.", "&filename=hours.md", "hours.md"),
        (zipped({"faq.csv": "id,text\nhours,We open at nine."}), "", "hours"),
    ],
    ids=range(6),
)
def test_one_file_is_read_in_its_own_format(team, body, query, key):
    publish(team, body, f"&approve=true{query}")
    assert live() == {key: "We open at nine."}


def test_a_page_that_opens_with_a_heading_is_markdown(team):
    page = "# Hours\n\nWe open at nine, daily.\n\n| Day | Opens |\n| --- | --- |\n| Monday | 9 |\n"
    publish(team, page)
    assert live() == {"handbook.md": page}


def zip_with_a_link():
    entry = zipfile.ZipInfo("a.md")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({entry: "b.md"})


BAD = {
    "zip link": (zip_with_a_link, "is a link"),
    "tar link": (lambda: tarred({"a.md": ""}, tarfile.SYMTYPE), "is a link"),
    "hard link": (lambda: tarred({"a.md": ""}, tarfile.LNKTYPE), "is a link"),
    "parent": (lambda: tarred({"a/../../b.md": "Text"}), "leads out"),
    "absolute": (lambda: zipped({"/b.md": "Text"}), "leads out"),
    "Windows": (lambda: zipped({"..\\b.md": "Text"}), "leads out"),
    "twice": (lambda: tarred({"a.md": "One", "./a.md": "Two"}), "twice"),
    "bzip2": (lambda: zipped(PAGES, method=zipfile.ZIP_BZIP2), "plain zip"),
    "cut zip": (lambda: zipped(PAGES)[:-30], "damaged"),
    "cut gzip": (lambda: tarred(PAGES)[:-30], "damaged"),
    "cut tar": (lambda: gzip.decompress(tarred(PAGES))[:1024], "damaged"),
    "no tar": (lambda: gzip.compress(b"Text"), "neither a zip nor a tar.gz"),
    "large zip": (lambda: zipped({"a.md": "a" * 600_000, "b.md": "b" * 600_000}), "once unpacked"),
    "large tar": (lambda: tarred({"a.md": "a" * 1_200_000}), "once unpacked"),
    "many": (lambda: zipped({f"{n}.md": "Text" for n in range(11)}), "files and folders"),
    "deep": (lambda: zipped({"a/" * 11 + "b.md": "Text"}), "files and folders"),
    "very many": (lambda: zipped({f"{n}.md": "Text" for n in range(21)}), "files and folders"),
    "empty": (lambda: b"", "empty"),
    "name without curl's @": (lambda: b"build/pages.tar.gz", "only a file's name"),
    "error page": (lambda: b"<!DOCTYPE html>\n<title>Not found</title>", "format cannot be told"),
    "workbook": (lambda: zipped({"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"}), "workbook"),
    "comment or heading": (lambda: b"# Exported today\nid,text\na,Text\n", "format cannot be told"),
    "damaged table": (lambda: b"name,words\na,b\n", "format cannot be told"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_body_is_refused_with_its_cause_and_nothing_is_stored(team, monkeypatch, case):
    monkeypatch.setattr(archives, "MAX_FILES", 10)
    monkeypatch.setattr(archives, "_MAX_BYTES", 1_000_000)
    make, cause = BAD[case]
    reply = team.ada.post(IMPORTS, make())
    assert (reply.status_code in (413, 422), cause in reply.json()["detail"]) == (True, True)
    assert not Upload.objects.exists()


def test_the_manuals_script_shows_a_dry_run_publishes_and_fails_on_a_refusal(
    live_server, transactional_db, team, tmp_path, monkeypatch
):
    program("jq", "jq")
    monkeypatch.setattr("kbportal.api.imports.LINES_A_PAGE", 1)
    manual = (Path(__file__).parents[2] / "docs/import.md").read_text()
    (tmp_path / "publish-docs").write_text(re.search(r"^```sh\n(#!.*?)^```", manual, re.M | re.S)[1])
    (tmp_path / "mkdocs.yml").write_text("draft_docs: soon.md")
    (tmp_path / "docs").mkdir()
    for name in ("hours", "soon"):
        (tmp_path / f"docs/{name}.md").write_text("We open at nine.")
    (tmp_path / "docs/open.md").symlink_to("hours.md")
    token = tokens.issue_token("ada", "CI", by=OPERATOR, only=["import"])
    # Where the script would sleep, it waits for this test to do the worker's part.
    (tmp_path / "sleep").write_text("#!/bin/sh\necho waiting\nread -r line\n")
    (tmp_path / "sleep").chmod(0o755)

    def run(dry_run):
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KB_URL": live_server.url, "KB_TOKEN": token}
        options = {"cwd": tmp_path, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = re.search(r"- run: (.*)", manual)[1].split()
        with subprocess.Popen(command, env=env | {"DRY_RUN": dry_run}, **options) as script:
            assert script.stdout.readline() == "waiting\n"
            run_jobs("uploads")
            return script.communicate("\n")[0], script.returncode

    output, status = run("true")
    assert all(told in output for told in ("docs/hours.md:1: approved", "draft_docs", "Dry run")), output
    assert (status, live()) == (0, {})
    output, status = run("false")
    assert ("Dry run" in output, status, sorted(live())) == (False, 0, ["docs/hours.md", "docs/open.md"])
    (tmp_path / "docs/bad.md").write_text("---\nText")
    output, status = run("false")
    assert ("never closed" in output, status) == (True, 1)


def test_an_upload_that_a_redaction_overtakes_keeps_its_counts_but_not_its_report(team):
    pages = zipped(PAGES | {"quokka.md": "Parcels ship on Mondays."})
    publish(team, pages)
    started = ok(team.ada.post(IMPORTS, pages), 202)
    ok(team.ada.post(f"/claims/{Claim.objects.get(key='quokka.md').digest}/redaction", {"reason": "A name"}))
    run_jobs("uploads")
    reply = ok(team.ada.get(f"/imports/{started['id']}"))
    assert (reply["done"], reply["counts"]) == (True, {"unchanged": 2, "refused": 1})
    assert "redacted" in reply["report"][0]["remark"] and tables_holding("quokka") == []
    assert "hours.md" in str(publish(team, pages)["report"])
