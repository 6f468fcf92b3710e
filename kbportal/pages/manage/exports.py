"""Downloading a scope's live claims as files that an import reads back."""

from django import forms
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance.errors import Invalid
from governance.queries.exportable import Selection
from kbportal.importing.exporting import json_lines, markdown_files
from kbportal.importing.serializing import zipped
from kbportal.pages.context import PageContext, page
from kbportal.pages.form_fields import scope_in, segment_field


class ExportForm(forms.Form):
    segment = segment_field("Blank for the space-wide claims. Each segment is exported by itself.")
    which = forms.ChoiceField(
        label="Claims",
        widget=forms.RadioSelect,
        initial="live",
        help_text="Those private to their authors are never exported.",
        choices=[
            ("live", "Live, but not sensitive or for selected members"),
            ("restricted", "Live, with sensitive ones and those for selected members"),
            ("public", "Approved public doctrine only"),
        ],
    )
    format = forms.ChoiceField(choices=[("jsonl", "JSON Lines"), ("zip", "Markdown files in a zip")])


@page("admin")
def download(ctx: PageContext) -> StreamingHttpResponse:
    form = ExportForm(ctx.query)
    if not form.is_valid():
        raise Invalid("Choose which claims to export, and a format.")
    which, suffix = form.cleaned_data["which"], form.cleaned_data["format"]
    scope = scope_in(ctx, form.cleaned_data["segment"])
    selection = Selection(
        ctx.caller, scope, public=which == "public", include_sensitive=which == "restricted"
    )
    name = f"{'-'.join(filter(None, scope))}.{suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    if suffix == "zip":
        return StreamingHttpResponse(zipped(markdown_files(selection)), "application/zip", headers=headers)
    return StreamingHttpResponse(json_lines(selection), "application/jsonl", headers=headers)
