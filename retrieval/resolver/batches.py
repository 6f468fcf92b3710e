"""Resolves many requests on the workers, with the function that answers a single one."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from governance.actions import jobs, servings
from governance.db.erasing import flush_deleted_text
from governance.db.prefixes import full_id
from governance.db.writing import update_rows, writing
from governance.errors import NotFound, RateLimited, SecretDetected, Unauthenticated
from governance.queries.callers import caller_named
from governance.rules.access import Caller
from governance.rules.fields import Input, Scope, ScopeName
from governance.rules.screening import find_secret
from retrieval.models import Resolution, ResolutionItem
from retrieval.resolver import resolver, tallies
from retrieval.resolver.articles import articles
from retrieval.resolver.resolver import RoutedRequest

MAX_REQUESTS = 1000
STEP = 50
READ_AT_ONCE = 10
MAX_WAITING = 20
KEPT_FOR = timedelta(days=7)
JOB = "batches"


class Batch(Input):
    scope: ScopeName
    requests: Annotated[list[RoutedRequest], Field(min_length=1, max_length=MAX_REQUESTS)]


def submit(batch: Batch, *, by: Caller) -> Resolution:
    scope = Scope.parse(batch.scope)
    space_id = by.membership(scope.space).space_id
    items = [
        ResolutionItem(label=tallies.storable_label(r.label), searches=r.searches) for r in batch.requests
    ]
    for position, item in enumerate(items):
        if kind := find_secret("\n".join(item.searches or ())):
            advice = f"Holds {kind}, and a batch is stored until it is answered. Resolve this one by itself"
            raise SecretDetected.about(f"requests.{position}", advice)
    with writing():
        if Resolution.objects.filter(requester_id=by.id or 0, done=False).count() >= MAX_WAITING:
            raise RateLimited(f"You have {MAX_WAITING} batches waiting. Try again when one is done.", 10)
        resolution = Resolution.objects.create(
            space_id=space_id, segment=scope.segment, requester_id=by.id or 0, created_at=timezone.now()
        )
        for item in items:
            item.resolution = resolution
        ResolutionItem.objects.bulk_create(items)
        jobs.queue(JOB, space_id)
    return resolution


def get_batch(caller: Caller, uid: str) -> Resolution:
    own = Resolution.objects.filter(requester_id=caller.id or 0, space_id__in=caller.holders_space_ids())
    resolution = (
        own.filter(uid=full_id(own, "uid", uid)).select_related("space").first() if uid.isalnum() else None
    )
    if not resolution:
        raise NotFound(f"You have no batch with this id. Batches are kept for {KEPT_FOR.days} days.")
    caller.membership(resolution.space.name)
    return resolution


def results(resolution: Resolution) -> Iterator[str | None]:
    """Checked again on each read: an article revoked or disputed since it was chosen is not handed out."""
    chosen = list(resolution.items.order_by("id").values_list("claim_id", "score")) if resolution.done else []
    scope = Scope(resolution.space.name, resolution.segment)
    for start in range(0, len(chosen), READ_AT_ONCE):
        some, now = chosen[start : start + READ_AT_ONCE], timezone.now()
        found = articles(resolution.space_id, scope, [pk for pk, _ in some if pk])
        for claim_id, score in some:
            article = found.get(claim_id)
            yield article.markdown(score or 0) if article and not article.withheld(now) else None


def answer_waiting(space_id: int) -> Iterator[None]:
    """Goes round the requesters' oldest batches. One that meets an outage waits, so that is never "no answer"."""
    waiting = Resolution.objects.filter(space_id=space_id, done=False).select_related("space", "requester")
    while oldest := {each.requester_id: each for each in waiting.order_by("-id")}:
        for resolution in oldest.values():
            _answer_some(resolution)
            yield


def _answer_some(resolution: Resolution) -> None:
    items = list(resolution.items.filter(searches__isnull=False).order_by("id")[:STEP])
    scope = Scope(resolution.space.name, resolution.segment)
    answers = []
    for item in items:
        try:
            answer = resolver.choose(
                caller_named(resolution.requester.name, "worker"), scope, item.searches or []
            )
        except (Unauthenticated, NotFound):
            # Its requester lost access, and may not have what is left; the messages go with it.
            with writing():
                resolution.delete()
            flush_deleted_text()
            return
        answers.append(answer)
        item.claim_id = answer.article.row.id if answer.article and not answer.abstained else None
        item.score, item.searches = answer.score, None
    with writing():
        update_rows(items, ("claim_id", "score", "searches"))
        resolution.done = len(items) < STEP
        resolution.save(update_fields=["done"])
    # Only now: a step that an outage cuts short is done again, and would be counted again.
    for item, answer in zip(items, answers, strict=True):
        resolver.count(resolution.requester_id, resolution.space_id, item.label, answer)
    if resolution.done:
        tallies.flush()
        servings.flush()
        flush_deleted_text()


def forget_old() -> None:
    with writing():
        Resolution.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
