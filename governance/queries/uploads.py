"""Imports that were uploaded to a space, for its admins."""

from django.db.models import QuerySet

from governance.errors import NotFound
from governance.models import Upload, UploadLine
from governance.queries.claims import PAGE_SIZE, Page, page_of
from governance.rules.access import Caller

UPLOADS_A_PAGE = 20


def _uploads(caller: Caller, space: str) -> QuerySet[Upload]:
    space_id = caller.membership(space, "admin").space_id
    return Upload.objects.filter(space_id=space_id).select_related("space", "uploader")


def recent(caller: Caller, space: str, after: int | None) -> Page[Upload]:
    return page_of(_uploads(caller, space), after, UPLOADS_A_PAGE, newest_first=True)


def get_upload(caller: Caller, pk: int, space: str | None = None) -> Upload:
    anywhere = Upload.objects.filter(space_id__in=caller.holders_space_ids("admin")).select_related("space")
    found = (_uploads(caller, space) if space else anywhere).filter(pk=pk).first()
    if not found:
        raise NotFound("There is no such import. Reports are kept for a week.")
    caller.membership(found.space.name)
    return found


def lines(upload: Upload, result: str, after: int | None, size: int = PAGE_SIZE) -> Page[UploadLine]:
    return page_of(upload.lines.filter(result=result) if result else upload.lines.all(), after, size)
