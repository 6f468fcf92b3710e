"""Notes when each token was last used: to the minute, and in the background, so that no request waits on a write."""

from datetime import timedelta

from django.utils import timezone

from governance.actions.tokens import record_uses
from governance.db.buffering import BufferedCounts
from governance.rules.access import Bearer

PRECISION = timedelta(minutes=1)

_used = BufferedCounts[int](lambda ids: record_uses(dict.fromkeys(ids, timezone.now())))
flush = _used.flush


def note(token: Bearer) -> None:
    if not token.last_used_at or abs(timezone.now() - token.last_used_at) >= PRECISION:
        _used.add([token.id])
