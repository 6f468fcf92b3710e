"""Uploading an import, and watching it run."""

from collections import Counter
from typing import Any

from django import forms
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from governance.actions import uploads
from governance.actions.imports import Result
from governance.errors import TooLarge
from governance.queries.uploads import get_upload, lines, recent
from governance.rules.fields import KIB
from kbportal.importing.loading import WORDS, summary
from kbportal.importing.sources import SUFFIXES
from kbportal.pages import lists
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.form_fields import scope_in, segment_field
from kbportal.pages.manage.exports import ExportForm

# Room for the form's other fields and each file's headers.
MAX_REQUEST_BYTES = uploads.MAX_BYTES + 256 * KIB
TONES = {Result.APPROVED: "good", Result.WAITING: "proposed", Result.REFUSED: "bad"}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    sources = forms.Field(
        label="Files",
        help_text=f"Markdown, JSON Lines or CSV: up to 100 files, {uploads.MAX_MIB} MiB in all.",
        required=False,
        widget=FilesInput(
            {
                "accept": ",".join(SUFFIXES),
                "required": True,
                "data-max-bytes": uploads.MAX_BYTES,
                "data-too-large": uploads.TOO_LARGE,
            }
        ),
    )
    segment = segment_field()
    dry_run = forms.BooleanField(label="Dry run", help_text="Reports what would happen, and changes nothing.")
    approve = forms.BooleanField(
        label="Approve as me",
        help_text="Records your approval of every article. Otherwise they wait for review.",
    )
    include_flagged = forms.BooleanField(
        label="Also approve what screening marks", help_text="Such as contact details or pasted logs."
    )
    sync = forms.BooleanField(
        label="Retire what is missing",
        help_text="Asks to retire every article imported into this scope that these files do not hold.",
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(*((request.POST, request.FILES) if request.method == "POST" else ()))
        for field in self.fields.values():
            field.required = False


class InMemory(MemoryFileUploadHandler):
    """Django would copy unscreened files into a temporary folder. Those of too long a request are dropped."""

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: str, encoding: str | None = None
    ) -> None:
        self.activated = content_length <= MAX_REQUEST_BYTES


@csrf_exempt
def imports(request: HttpRequest, space: str) -> HttpResponseBase:
    """The CSRF check reads the body, so it has to wait until the handler is chosen."""
    request.upload_handlers = [InMemory(request)] if request.user.is_authenticated else []
    return csrf_protect(_imports)(request, space=space)


@page("admin")
def _imports(ctx: PageContext) -> HttpResponse:
    form = UploadForm(ctx.request)
    if form.is_valid():
        with refusals_on(form, {"files": "sources"}):
            if int(ctx.request.META.get("CONTENT_LENGTH") or 0) > MAX_REQUEST_BYTES:
                raise TooLarge.about("files", uploads.TOO_LARGE)
            given = dict(form.cleaned_data)
            files = [(file.name, file.read()) for file in given.pop("sources")]
            options = uploads.Options.parse({"scope": str(scope_in(ctx, given.pop("segment"))), **given})
            upload = uploads.submit(files, options, by=ctx.caller)
            return ctx.done("Uploaded.", reverse("import", args=[ctx.space.space, upload.id]))
    found = recent(ctx.caller, ctx.space.space, lists.cursor(ctx))
    return ctx.render(
        "manage/imports.html",
        title="People and agents",
        section="people",
        form=form,
        export=ExportForm(auto_id="export-%s"),
        uploads=[(upload, summary(Counter(upload.counts))) for upload in found.items],
        more=lists.next_url(ctx, found.next),
    )


@page("admin")
def progress(ctx: PageContext, pk: int) -> HttpResponse:
    upload = get_upload(ctx.caller, ctx.space.space, pk)
    shown = ctx.query.get("result", "")
    found = lines(upload, shown, lists.cursor(ctx))
    words: dict[str, str] = {result: text.capitalize() for result, text in WORDS.items()}
    tones: dict[str, str] = {str(result): tone for result, tone in TONES.items()}
    return ctx.render(
        "manage/import.html#report" if ctx.target == "report" else "manage/import.html",
        title=upload.name,
        section="people",
        upload=upload,
        summary=summary(Counter(upload.counts)),
        shown=shown,
        results=[
            (result, text, upload.counts[result]) for result, text in words.items() if result in upload.counts
        ],
        lines=[(line, words[line.result], tones.get(line.result, "neutral")) for line in found.items],
        more=lists.next_url(ctx, found.next),
    )
