"""Who has mail waiting, and which requests are still worth telling them of."""

from datetime import date, datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.models import Actor, Approval, Claim, Event, Grant, PendingMail
from governance.queries.history import events
from governance.queries.visibility import readable
from governance.rules.access import DECIDING_ROLES, Caller
from governance.rules.history import Action
from governance.rules.states import Status


def takes_mail(person: Actor) -> bool:
    has_access = person.is_person and person.is_active and not person.has_lapsed
    return has_access and person.wants_mail and bool(person.email)


def people_to_mail(now: datetime, digest_day: date | None) -> list[int]:
    """`digest_day` is None until the day's digests are due."""
    pending = Q(Exists(PendingMail.objects.filter(person=OuterRef("pk"))))
    if digest_day:
        reviews = Grant.objects.filter(actor=OuterRef("pk"), role__in=DECIDING_ROLES, removed=False)
        pending |= Q(Exists(reviews), ~Q(mailbox__digested_on__gte=digest_day), ~Q(email=""))
    people = Actor.objects.filter(pending, kind=Actor.Kind.PERSON).exclude(mailbox__paused_until__gt=now)
    return list(people.order_by("id").values_list("id", flat=True))


def newest_pending(person: Actor) -> int | None:
    return person.pending_mail.order_by("-pk").values_list("pk", flat=True).first()


def open_requests(caller: Caller, through: int) -> QuerySet[Event]:
    """Those not yet mailed, less what has been dealt with or may no longer be seen."""
    pending = PendingMail.objects.filter(person_id=caller.id or 0, pk__lte=through)
    approved = Approval.objects.filter(claim=OuterRef("claim"), person_id=caller.id or 0)
    answered = Event.objects.filter(
        claim=OuterRef("claim"), action=Action.ANSWERED, actor_id=caller.id or 0, id__gt=OuterRef("id")
    )
    visible = Claim.objects.filter(readable(caller), pk=OuterRef("claim_id"), redacted=False)
    to_review = Q(
        ~Exists(approved),
        action=Action.PROPOSED,
        claim__status=Status.PENDING,
        space_id__in=caller.space_ids("reviewer"),
    )
    to_answer = Q(~Exists(answered), action=Action.ASKED, space_id__in=caller.space_ids("contributor"))
    rows = events().defer(None).filter(to_review | to_answer, Exists(visible), id__in=pending.values("pk"))
    return rows.order_by("id")


def is_quotable(claim: Claim) -> bool:
    """Mail leaves the installation, and no redaction can reach it afterwards.

    Until people approve it, a revision is as confidential as what it revises.
    """
    versions = [claim, claim.predecessor] if claim.predecessor and not claim.approved else [claim]
    return all(each.publishable and not each.marks for each in versions)
