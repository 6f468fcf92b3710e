"""Publishing articles from a script, with the same importer as the command and the upload form."""

import re
from collections import Counter
from typing import Annotated

from django.http import HttpResponse
from ninja import Path, Query, Router
from pydantic import BaseModel, Field

from governance.actions import uploads
from governance.errors import Invalid
from governance.models import Upload
from governance.queries.uploads import get_upload, lines
from governance.rules.fields import ScopeName
from kbportal.api import present
from kbportal.api.requests import Request, TokenAuth, row_id
from kbportal.api.responses import json_response
from kbportal.importing.format_detection import file_name_for
from kbportal.importing.loading import Skip, summary
from kbportal.importing.receiving import receive

router = Router(tags=["imports"], auth=TokenAuth("import"))
LINES_A_PAGE = 1000
# What curl sends when the @ is left out. With `sync`, it would replace every article of the source.
_ONLY_A_FILE_NAME = re.compile(rb"\S{1,255}\.\w{1,6}")
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_ROW = {"id": "hours", "title": "Opening hours", "text": "We open at nine."}
_FORMATS = {"application/octet-stream": _BYTES, "application/jsonl": {**_BYTES, "example": _ROW}}
_BODY = {"required": True, "content": _FORMATS}


class ImportQuery(BaseModel):
    scope: ScopeName
    source: str = Field(description="Where the articles come from", examples=["handbook"])
    sync: bool = Field(False, description="Retire the source's articles that the body does not hold")
    adopt: bool = Field(False, description="With sync: also those that have no source yet")
    approve: bool = Field(False, description="Record your approval of each article")
    include_flagged: bool = Field(False, description="Also approve what screening marks")
    internal: bool = Field(False, description="For agents only: never quoted to customers")
    url_prefix: str = Field("", description="The address of these pages on the web")
    dry_run: bool = Field(False, description="Report what would happen, and change nothing")
    filename: str = Field(
        "", max_length=255, description="Of a single file; its format is otherwise worked out"
    )


class ImportLine(BaseModel):
    place: str
    result: str
    remark: str


class ImportReply(BaseModel):
    id: str
    scope: str
    source: str
    dry_run: bool
    done: bool
    ok: bool = Field(description="It is done, and nothing was refused")
    failure: str | None = Field(description="Why it stopped before its end")
    summary: str
    counts: dict[str, int]
    report: list[ImportLine]
    next: str | None


@router.post("/imports", response={202: ImportReply}, openapi_extra={"requestBody": _BODY})
def start_import(request: Request, query: Query[ImportQuery]) -> HttpResponse:
    """Imports the body: a zip or tar.gz of a folder, or one file of Markdown, JSON Lines or CSV."""
    # A mistyped dry_run would otherwise publish.
    if request.GET.keys() - ImportQuery.model_fields.keys():
        raise Invalid(
            f"The address has an unknown parameter. Use only {', '.join(ImportQuery.model_fields)}."
        )
    options = uploads.Options.parse(query.model_dump(exclude={"filename"}))
    # Not `request.body`, whose limit is that of a JSON request.
    content = request.read(uploads.MAX_BYTES + 1)
    if not content or _ONLY_A_FILE_NAME.fullmatch(content):
        cause = "only a file's name" if content else "empty"
        raise Invalid(f"The body is {cause}. Send an archive or a file, as with curl --data-binary @FILE.")
    name = query.filename or file_name_for(content, request.content_type or "", options.source)
    return _reply(receive([(name, content)], options, by=request.auth), "", None, 202)


@router.get("/imports/{id}", response=ImportReply)
def read_import(
    request: Request,
    id: Annotated[str, Path(max_length=64)],
    result: Annotated[str, Query(pattern="^[a-z_]{0,24}$", description="Only lines with this result")] = "",
    after: Annotated[str, Query(pattern="^[0-9]{0,18}$")] = "",
) -> HttpResponse:
    """Once `done`, `report` says what became of each file or row. It is kept for a week."""
    return _reply(get_upload(request.auth, row_id(id)), result, int(after) if after else None, 200)


def _reply(upload: Upload, result: str, after: int | None, status: int) -> HttpResponse:
    page, done = lines(upload, result, after, LINES_A_PAGE), upload.finished_at is not None
    reply = ImportReply(
        id=str(upload.id),
        scope=str(upload.scope),
        source=upload.source,
        dry_run=upload.dry_run,
        done=done,
        ok=done and not upload.failure and "refused" not in upload.counts,
        failure=upload.failure or None,
        summary=("Dry run, nothing changed: " if upload.dry_run else "") + summary(Counter(upload.counts)),
        counts={result: count for result, count in upload.counts.items() if result != Skip.NOTE},
        report=[ImportLine(place=line.place, result=line.result, remark=line.remark) for line in page.items],
        next=present.cursor(page.next),
    )
    return json_response(reply.model_dump(), status)
