"""Puts a failure of the database, or of the disk under it, into words that name no data."""

import errno
import logging

from django.db import InterfaceError, OperationalError

from governance.errors import Unavailable
from kbportal.logs import error_code

log = logging.getLogger(__name__)

DISK_FULL = "The disk is full, so nothing can be stored. Free some space, then try again."
NOT_ANSWERING = "The database is not answering. Try again shortly."
# With no room for its shared-memory file, SQLite cannot even be opened.
FULL_CODES = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")


def outage_behind(error: BaseException | None) -> Unavailable | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Unavailable(DISK_FULL)
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    code = error_code(error.__cause__)
    log.error("The database failed: %s", code or "no connection")
    return Unavailable(DISK_FULL if code in FULL_CODES else NOT_ANSWERING)
