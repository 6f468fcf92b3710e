"""Applies this release's stricter checks to the claims that an earlier one stored. A migration queues it."""

from collections.abc import Iterator
from contextlib import suppress

from django.db.models import Q

from governance.actions import hidden_comments, jobs, policies
from governance.actions.change import changing
from governance.db.prepared import checked
from governance.errors import Unavailable
from governance.models import Claim, Job
from governance.queries.claims import OPEN, in_chunks, whole_claims
from governance.rules.access import WORKER

JOB = "check_stored_claims"


def check_stored_claims(space_id: int) -> Iterator[None]:
    for chunk in in_chunks(Claim.objects.only("id"), Q(checked(OPEN), space_id=space_id)):
        with changing(WORKER) as change:
            claims = change.hold(whole_claims().filter(checked(OPEN), id__in=[each.id for each in chunk]))
            policies.check_topics(change, claims)
            for claim in claims:
                hidden_comments.mark(change, claim)
        yield


def finish_now() -> None:
    """Before anything is served. If this is cut off, the workers take it up."""
    for space_id in list(Job.objects.filter(kind=JOB).values_list("space_id", flat=True)):
        with suppress(Unavailable), jobs.doing_now(JOB, space_id):
            list(check_stored_claims(space_id))
