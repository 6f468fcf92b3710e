"""How much an agent may store in a space in one day, so that none can fill the disk."""

from datetime import UTC, datetime, time, timedelta

from django.db import connection

from governance.actions.change import Change
from governance.errors import RateLimited
from governance.models import Grant
from governance.rules.fields import KIB, Strict

# Roughly what the rows of any write take, whatever its text.
LEAST_BYTES = KIB
ADD = (
    f"UPDATE {Grant._meta.db_table} SET stored_bytes = CASE WHEN stored_on = %(day)s THEN stored_bytes ELSE 0 END "
    "+ %(size)s, stored_on = %(day)s WHERE actor_id = %(actor)s AND space_id = %(space)s RETURNING stored_bytes"
)


def spend(change: Change, space_id: int, sent: Strict, segment: str = "") -> None:
    """Counts what an agent sent, and refuses it past the limit. People are not limited."""
    if change.by.is_person:
        return
    today = change.now.astimezone(UTC).date()
    size = LEAST_BYTES + len(sent.model_dump_json(exclude_defaults=True).encode())
    with connection.cursor() as cursor:
        cursor.execute(
            ADD, {"day": today.isoformat(), "size": size, "actor": change.by.id, "space": space_id}
        )
        stored = sum(row[0] for row in cursor.fetchall())
    limit = change.spaces.book(space_id).of(segment).max_daily_mib_per_agent
    if stored > limit * KIB * KIB:
        tomorrow = datetime.combine(today + timedelta(1), time.min, UTC)
        raise RateLimited(
            f"An agent may store {limit:,} MiB a day in this space. Try again after midnight UTC, "
            "or ask an admin to raise max_daily_mib_per_agent.",
            int((tomorrow - change.now).total_seconds()) + 1,
        )
