"""Uploading an import, and watching it run."""

from collections import Counter
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.urls import reverse
from django.utils.datastructures import MultiValueDict
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from governance.actions import uploads
from governance.actions.imports import Result
from governance.errors import Invalid, TooLarge
from governance.queries.imported import source_names
from governance.queries.spaces import segments_known_to
from governance.queries.uploads import get_upload, lines, recent
from governance.rules.fields import KIB
from kbportal.importing import archives
from kbportal.importing.loading import WORDS, summary
from kbportal.importing.reading import SUFFIXES
from kbportal.importing.receiving import receive
from kbportal.pages import lists
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.form_fields import scope_in, segment_field
from kbportal.pages.manage.exports import ExportForm

# Room for the form's other fields and each file's headers.
MAX_REQUEST_BYTES = uploads.MAX_BYTES + 256 * KIB
MAX_FILES = settings.DATA_UPLOAD_MAX_NUMBER_FILES
TOO_MANY = f"An upload holds at most {MAX_FILES} files. Put them in a zip, which also keeps their folders."
TONES = {Result.APPROVED: "good", Result.WAITING: "proposed", Result.REFUSED: "bad"}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    sources = forms.Field(
        label="Files",
        help_text=f"A zip or tar.gz of a folder, or up to {MAX_FILES} files of Markdown, JSON Lines or CSV: "
        f"{uploads.MAX_MIB} MiB in all.",
        required=False,
        widget=FilesInput(
            {
                "accept": ",".join([*SUFFIXES, *archives.SUFFIXES, ".gz"]),
                "required": True,
                "data-max-bytes": uploads.MAX_BYTES,
                "data-too-large": uploads.TOO_LARGE,
                "data-max-files": MAX_FILES,
                "data-too-many": TOO_MANY,
            }
        ),
    )
    source = forms.CharField(
        label="Source",
        help_text="A name for where they come from, such as handbook. Use the same one to update them.",
        widget=forms.TextInput({"required": True, "list": "source-names", "autocomplete": "off"}),
    )
    segment = segment_field()
    url_prefix = forms.CharField(
        label="Web address", help_text="Optional. Links each article to its page under it."
    )
    internal = forms.BooleanField(
        label="Internal", help_text="For agents only. Otherwise approved articles are quoted to customers."
    )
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
        help_text="Asks to retire every article of this source that these files do not hold.",
    )
    adopt = forms.BooleanField(
        label="Also retire those without a source", help_text="They were imported with version 0.1.0."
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
    try:
        _ = request.POST
    except TooManyFilesSent:
        # Nothing of the request is used, so it needs no CSRF check.
        request.POST, request._files = QueryDict(), MultiValueDict()  # type: ignore[attr-defined]
        return _too_many_files(request, space=space)
    return csrf_protect(_imports)(request, space=space)


@page("admin")
def _too_many_files(ctx: PageContext) -> HttpResponse:
    form = UploadForm(ctx.request)
    form.add_error("sources", TOO_MANY)
    return _form_page(ctx, form)


@page("admin")
def _imports(ctx: PageContext) -> HttpResponse:
    form = UploadForm(ctx.request)
    if form.is_valid():
        with refusals_on(form, {"files": "sources"}):
            if int(ctx.request.META.get("CONTENT_LENGTH") or 0) > MAX_REQUEST_BYTES:
                raise TooLarge.about("files", uploads.TOO_LARGE)
            given = dict(form.cleaned_data)
            files = [(file.name, file.read()) for file in given.pop("sources")]
            if not files:
                raise Invalid.about("files", "Choose a file")
            if not given["source"]:
                raise Invalid.about("source", "Say where these files come from")
            options = uploads.Options.parse({"scope": str(scope_in(ctx, given.pop("segment"))), **given})
            upload = receive(files, options, by=ctx.caller)
            return ctx.done("Uploaded.", reverse("import", args=[ctx.space.space, upload.id]))
    return _form_page(ctx, form)


def _form_page(ctx: PageContext, form: UploadForm) -> HttpResponse:
    found = recent(ctx.caller, ctx.space.space, lists.cursor(ctx))
    return ctx.render(
        "manage/imports.html",
        title="Import and export",
        section="imports",
        form=form,
        source_names=source_names(ctx.space.space_id),
        export=ExportForm(auto_id="export-%s").offer(segments_known_to(ctx.caller, ctx.space)),
        uploads=[(upload, summary(Counter(upload.counts))) for upload in found.items],
        more=lists.next_url(ctx, found.next),
    )


@page("admin")
def progress(ctx: PageContext, pk: int) -> HttpResponse:
    upload = get_upload(ctx.caller, pk, ctx.space.space)
    shown = ctx.query.get("result", "")
    found = lines(upload, shown, lists.cursor(ctx))
    words: dict[str, str] = {result: text.capitalize() for result, text in WORDS.items()}
    tones: dict[str, str] = {str(result): tone for result, tone in TONES.items()}
    return ctx.render(
        "manage/import.html#report" if ctx.target == "report" else "manage/import.html",
        title=upload.name,
        section="imports",
        upload=upload,
        summary=summary(Counter(upload.counts)),
        shown=shown,
        results=[
            (result, text, upload.counts[result]) for result, text in words.items() if result in upload.counts
        ],
        lines=[(line, words[line.result], tones.get(line.result, "neutral")) for line in found.items],
        more=lists.next_url(ctx, found.next),
    )
