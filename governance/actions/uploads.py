"""An uploaded import's life: queued, run by one worker, reported on, and erased."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from governance.actions import erasures, jobs
from governance.db.erasing import flush_deleted_text
from governance.db.writing import writing
from governance.errors import Conflict, Invalid, RateLimited, SecretDetected, TooLarge
from governance.models import Event, Upload, UploadFile, UploadLine
from governance.rules.access import Caller
from governance.rules.articles import Origin
from governance.rules.fields import KIB, Scope, ScopeName
from governance.rules.history import Action
from governance.rules.screening import find_secret

MAX_MIB = 32
MAX_BYTES = MAX_MIB * KIB * KIB
TOO_LARGE = f"An upload holds at most {MAX_MIB} MiB. Split it, or use the command kbportal import."
MAX_WAITING = 5
JOB = "uploads"
KEPT_FOR = timedelta(days=7)
REPORT_ERASED = "The rest of this report is not kept, as an imported claim was redacted meanwhile."


class Options(Origin):
    scope: ScopeName
    approve: bool = False
    include_flagged: bool = False
    sync: bool = False
    adopt: bool = False
    internal: bool = False
    dry_run: bool = False


def check(files: Sequence[tuple[str, bytes]], options: Options, *, by: Caller) -> None:
    """What can be refused before the files are read."""
    _space_with_room(options, by)
    options.check()
    if options.adopt and not options.sync:
        raise Invalid.about("adopt", "It is a part of syncing, so choose that too")
    if sum(len(content) for _, content in files) > MAX_BYTES:
        raise TooLarge.about("files", TOO_LARGE)
    if any(find_secret(name) for name, _ in files):
        raise SecretDetected.about("files", "A file's name holds a credential. Nothing was stored")


def submit(name: str, items: bytes, total: int, options: Options, *, by: Caller) -> Upload:
    """`items` is what was read from the files, screened."""
    with writing():
        upload = Upload.objects.create(
            space_id=_space_with_room(options, by),
            segment=Scope.parse(options.scope).segment,
            uploader_id=by.id or 0,
            name=name,
            total=total,
            created_at=timezone.now(),
            **options.model_dump(exclude={"scope", "url_prefix"}),
        )
        UploadFile.objects.create(upload=upload, content=items)
        jobs.queue(JOB, upload.space_id)
    return upload


def _space_with_room(options: Options, by: Caller) -> int:
    space_id = by.membership(Scope.parse(options.scope).space, "admin").space_id
    if Upload.objects.filter(space_id=space_id, finished_at=None).count() >= MAX_WAITING:
        raise RateLimited(f"{MAX_WAITING} imports are waiting already. Try again when one has finished.")
    return space_id


def start_next(space_id: int) -> Upload | None:
    """A space's uploads run one at a time, in order."""
    pending = Upload.objects.filter(space_id=space_id, finished_at=None)
    with writing():
        if not (upload := pending.order_by("id").first()):
            return None
        upload.lines.all().delete()
        pending.filter(id=upload.id).update(attempts=F("attempts") + 1, counts={})
        return pending.select_related("space", "uploader").get(id=upload.id)


def report(upload: Upload, lines: Sequence[tuple[str, str, str]] = ()) -> None:
    """Stores lines of place, result and remark."""
    upload.counts = Counter(upload.counts) + Counter(str(result) for _, result, _ in lines)
    rows = [
        UploadLine(upload=upload, place=place, result=result, remark=_screened(remark))
        for place, result, remark in lines
    ]
    with writing():
        _update(upload, counts=upload.counts)
        UploadLine.objects.bulk_create(rows)


def hand_back(upload: Upload) -> None:
    """For a worker that stops in good order, which is no fault of the upload."""
    with writing():
        _update(upload, attempts=upload.attempts - 1)


def finish(upload: Upload, failure: str = "") -> None:
    with writing():
        _update(upload, finished_at=timezone.now(), failure=failure)
        upload.files.all().delete()
        redactions = Event.objects.filter(space_id=upload.space_id, action=Action.REDACTED)
        if redactions.filter(at__gte=upload.created_at, claim__import_digest__gt="").exists():
            # Its sender may be waiting for the outcome, so the counts stay.
            Upload.objects.filter(id=upload.id).update(name="Redacted", source="")
            upload.lines.all().delete()
            upload.lines.create(place="Report", result="note", remark=REPORT_ERASED)
            erasures.queue()
    flush_deleted_text()


def forget_reports(space_id: int) -> None:
    """For a redaction, as they name files and keys. `finish` sees to what an unfinished upload adds."""
    Upload.objects.filter(space_id=space_id).exclude(finished_at=None).delete()
    UploadLine.objects.filter(upload__space_id=space_id).delete()


def forget_old() -> None:
    with writing():
        Upload.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()


def _update(upload: Upload, **values: object) -> None:
    if not Upload.objects.filter(id=upload.id, attempts=upload.attempts, finished_at=None).update(**values):
        raise Conflict("Another worker has taken this import over.")


def _screened(remark: str) -> str:
    """A remark may name a column or a field, which nothing has screened."""
    return "The cause cannot be shown, as it would quote a credential." if find_secret(remark) else remark
