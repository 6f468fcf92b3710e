"""Doubt is settled by which came last, so these keep reviews and changes in order when the clock was put back."""

from datetime import datetime, timedelta

from django.db.models import Max, Q

from governance.models import Claim

INSTANT = timedelta(microseconds=1)


def review_time(claim: Claim, now: datetime) -> datetime:
    return claim.doubted_at + INSTANT if claim.doubted_at and claim.doubted_at > now else now


def after_future_reviews(among: Q, now: datetime) -> datetime | None:
    """None unless one of these claims seems to have been confirmed later than now."""
    latest = Claim.objects.filter(among).aggregate(at=Max("last_confirmed"))["at"]
    return latest + INSTANT if latest and latest > now else None
