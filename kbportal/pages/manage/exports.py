"""Downloading a scope's live claims as files that an import reads back."""

from collections.abc import Sequence
from typing import Self

from django import forms
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance.errors import Invalid
from governance.queries.exportable import Selection
from kbportal.importing.exporting import json_lines, markdown_files
from kbportal.importing.serializing import zipped
from kbportal.pages.context import PageContext, page
from kbportal.pages.form_fields import scope_in


class ExportForm(forms.Form):
    segment = forms.CharField(label="Segment", required=False)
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

    def offer(self, segments: Sequence[str]) -> Self:
        field = self.fields["segment"]
        choices = [("", "None: only the space-wide claims"), *((name, name) for name in segments)]
        field.widget = forms.Select(choices=choices)
        if segments:
            field.help_text = "A download leaves out every segment but the one chosen. Export each by itself."
        return self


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
    if not selection.claims().exists():
        raise Invalid(f"{scope} has no such claims of its own, so the file would be empty.")
    ending = "-without-segments" if "in_segments" in selection.left_out() else ""
    name = f"{'-'.join(filter(None, scope))}{ending}.{suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    if suffix == "zip":
        return StreamingHttpResponse(zipped(markdown_files(selection)), "application/zip", headers=headers)
    return StreamingHttpResponse(json_lines(selection), "application/jsonl", headers=headers)
