"""Uploaded imports, from the form to the worker's report."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from governance.actions import jobs, uploads
from governance.errors import Conflict
from governance.models import Claim, Upload, UploadFile
from kbportal.importing.uploads import MAX_ATTEMPTS
from kbportal.pages.manage.imports import TOO_MANY
from tests.cast import ok
from tests.jobs import run_jobs

IMPORTS = "/s/support/imports"
FAQ = b"id,title,text\nhours,Hours,We open at nine.\npost,Parcels,Parcels ship on Mondays.\n"


def send(client, files=None, **options):
    files = [SimpleUploadedFile(name, content) for name, content in (files or {"faq.csv": FAQ}).items()]
    return client.post(IMPORTS, {"sources": files, "source": "help", **options})


def report(team, files=None, **options):
    ada = team.ada.browser()
    url = send(ada, files, **options).url
    run_jobs("uploads")
    return [
        (line.place, line.result) for line, _, _ in ada.get(url).context["lines"] if line.place != "customers"
    ]


def test_an_upload_waits_until_a_worker_runs_it(team):
    ada = team.ada.browser()
    url = send(ada, segment="billing").url
    assert "Waiting for a worker" in ada.get(url).text and not Claim.objects.exists()
    run_jobs("uploads")
    assert "2 waiting for review" in ada.get(url).text
    assert {(claim.scope, claim.state) for claim in Claim.objects.all()} == {("support/billing", "proposed")}


def test_a_dry_run_reports_each_line_and_changes_nothing(team):
    lines = report(team, {"faq.csv": FAQ + b",No id,Text\n"}, dry_run="on", approve="on")
    assert sorted(lines) == [("faq.csv:2", "approved"), ("faq.csv:3", "approved"), ("faq.csv:4", "refused")]
    assert not Claim.objects.exists()


def test_approving_and_syncing_makes_the_scope_equal_the_files(team):
    report(team, approve="on")
    files = {
        "a.md": b"---\nid: hours\ntitle: Hours\n---\nWe open at ten.",
        "b.md": b"---\nid: hours\n---\nTwice.",
    }
    assert sorted(report(team, files, approve="on", sync="on")) == [
        ("a.md:1", "approved"),
        ("b.md:1", "refused"),
        ("post", "retired"),
    ]
    live = Claim.objects.get(live=True)
    assert (live.statement, live.decided_by.name) == ("We open at ten.", "ada")


def test_an_import_whose_worker_died_is_taken_over_and_the_dead_one_is_shut_out(team, later):
    send(team.ada.browser())
    space_id = Upload.objects.get().space_id
    jobs.take(uploads.JOB, space_id, "dead")
    dead = uploads.start_next(space_id)
    uploads.report(dead, [("faq.csv:2", "waiting", "")])
    run_jobs("uploads")
    assert not Claim.objects.exists()
    later(minutes=2)
    run_jobs("uploads")
    upload = Upload.objects.get()
    assert (upload.counts, upload.lines.count(), Claim.objects.count()) == ({"waiting": 2, "note": 1}, 3, 2)
    with pytest.raises(Conflict):
        uploads.report(dead)


def test_an_import_that_keeps_killing_its_worker_is_given_up_and_erased(team):
    send(team.ada.browser())
    for _ in range(MAX_ATTEMPTS):
        assert uploads.start_next(Upload.objects.get().space_id)
    run_jobs("uploads")
    assert "cut off" in Upload.objects.get().failure and not UploadFile.objects.exists()


def test_an_import_stops_if_its_uploader_is_no_longer_an_admin(team):
    send(team.ada.browser(), approve="on")
    team.ada.grant("reviewer")
    run_jobs("uploads")
    assert "no longer an admin" in Upload.objects.get().failure
    assert not Claim.objects.exists() and not UploadFile.objects.exists()


@pytest.mark.parametrize("excess", [1, 1_000_000])
def test_an_upload_past_the_limit_is_refused_and_the_options_are_kept(team, excess):
    reply = send(team.ada.browser(), {"big.md": b"x" * (uploads.MAX_BYTES + excess)}, segment="billing")
    assert reply.status_code == 422 and "at most 32 MiB" in reply.text and 'value="billing"' in reply.text
    assert not Upload.objects.exists()


def test_an_upload_needs_a_file_an_admin_and_the_forms_token(team):
    assert "Choose a file" in team.ada.browser().post(IMPORTS, {"segment": ""}).text
    assert send(team.mina.browser()).status_code == 403
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(team.ada.actor)
    assert send(strict).status_code == 403
    assert not Upload.objects.exists()


def holders(folder, marker):
    return [path.name for path in folder.rglob("*") if path.is_file() and marker in path.read_bytes()]


def test_a_refused_credential_is_in_no_file_afterwards(transactional_db, team, settings):
    row = f"key,Key,{'padding ' * 2000}{team.scout.token}\n".encode()
    assert ("faq.csv:4", "refused") in report(team, {"faq.csv": FAQ + row})
    assert not UploadFile.objects.exists()
    assert holders(settings.DATA_DIR, team.scout.token.encode()) == []


def test_redacting_an_imported_claim_erases_the_reports_that_name_it(team):
    report(team, {"quokka.md": b"Parcels ship on Mondays."})
    ok(team.ada.post(f"/claims/{Claim.objects.get().digest}/redaction", {"reason": "A client's name"}))
    assert "quokka" not in team.ada.browser().get(IMPORTS).text


def test_an_export_downloads_in_either_format_and_leaves_sensitive_claims_out_unless_asked(team):
    team.approved("Parcels ship on Mondays", key="post.md")
    team.approved("The margin is thin", sensitivity="sensitive")

    def download(**query):
        return b"".join(team.ada.browser().get("/s/support/export", query).streaming_content)

    assert [json.loads(line)["id"] for line in download(which="live", format="jsonl").splitlines()] == [
        "post.md"
    ]
    archive = zipfile.ZipFile(io.BytesIO(download(which="restricted", format="zip")))
    assert len(archive.namelist()) == 2 and archive.read("post.md").endswith(b"Parcels ship on Mondays")
    assert team.mina.browser().get("/s/support/export?which=live&format=zip").status_code == 403


def test_an_export_says_that_it_leaves_segments_out_and_is_never_an_empty_file(team):
    team.approved("Acme pays late", scope="support/acme")
    ada, export = team.ada.browser(), "/s/support/export?which=live&format=jsonl"
    assert all(words in ada.get(IMPORTS).text for words in ("leaves out every segment", 'value="acme"'))
    assert "would be empty" in ada.get(export).text
    assert "no such segment" in ada.get(f"{export}&segment=acne").text
    team.approved("Parcels ship on Mondays")
    assert "support-without-segments.jsonl" in ada.get(export)["Content-Disposition"]


def test_the_zip_of_an_export_can_be_uploaded(team):
    keys = {
        "guides/post.md": "Parcels ship on Mondays",
        "_drafts/tea.md": "Tea is free",
        "007": "We open at nine",
    }
    for key, statement in keys.items():
        team.approved(statement, key=key)
    packed = b"".join(team.ada.browser().get("/s/support/export?which=live&format=zip").streaming_content)
    assert {result for _, result in report(team, {"support.zip": packed})} == {"unchanged"}
    report(team, {"support.zip": packed}, segment="copy", approve="on")
    assert dict(Claim.objects.filter(segment="copy", live=True).values_list("key", "statement")) == keys


def test_an_upload_names_its_source_and_replaces_nothing_of_another(team):
    reply = send(team.ada.browser(), source="")
    assert (reply.status_code, "Say where these files come from" in reply.text) == (422, True)
    report(team, {"index.md": b"Welcome to the shop."}, source="shop", approve="on")
    lines = report(team, {"index.md": b"Welcome to the depot."}, source="depot", approve="on")
    assert lines == [("index.md:1", "waiting"), ("source", "note")]
    assert Claim.objects.get(live=True).statement == "Welcome to the shop."
    assert '<option value="shop">' in team.ada.browser().get(IMPORTS).text


def test_too_many_files_are_told_the_limit_and_the_way_round_it(team):
    files = {f"{number}.md": b"Text" for number in range(101)}
    reply = send(team.ada.browser(), files)
    assert (reply.status_code, reply.context["form"].errors["sources"]) == (422, [TOO_MANY])
    assert (send(team.mina.browser(), files).status_code, Upload.objects.count()) == (403, 0)


@pytest.mark.parametrize(
    "content",
    [
        *("Use {}", "---\ntitle: {}\n---\nText", "---\nid: {}\n---\nText", "---\nrefs: [{}]\n---\nText"),
        *("---\nid: {}\ndraft: true\n---\nText", "---\ndraft: true\n---\n{}", '{{"key": "{}"}}\nText'),
        *(
            "---\nid: {}\nfreshness: 3 weeks\n---\nText",
            "---\nquestion: {}\n---\nText",
            "---\nslug: {}\n---\nText",
        ),
    ],
)
def test_no_credential_waits_in_the_database(team, content):
    send(
        team.ada.browser(),
        {"a.md": content.format(team.scout.token).encode()},
        url_prefix="https://a.example",
    )
    assert team.scout.token.encode() not in bytes(UploadFile.objects.get().content)


def test_a_credential_typed_into_the_form_is_not_drawn_again(team):
    reply = send(team.ada.browser(), url_prefix=f"https://docs.example/{team.scout.token}")
    assert "Nothing was stored" in reply.text and team.scout.token not in reply.text
