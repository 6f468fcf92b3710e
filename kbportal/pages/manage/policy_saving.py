"""A policy is saved in two steps: the first shows what would change, and the second agrees to just that."""

from typing import NamedTuple

from governance.actions.policies import set_policy
from governance.errors import Invalid
from governance.queries.policies import Forecast, forecast
from governance.queries.spaces import policy_book
from governance.rules.content import digest_of
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from kbportal.pages.context import PageContext
from kbportal.pages.manage.policy_form import Difference, differences


class Preview(NamedTuple):
    differences: list[Difference]
    forecast: Forecast
    # Stands for this patch on this version of the policy.
    seen: str


def save_or_preview(ctx: PageContext, scope: Scope, patch: PolicyPatch) -> Preview | None:
    """None once it is saved."""
    book = policy_book(ctx.space)
    seen = digest_of([book.version, str(scope), patch.model_dump(exclude_unset=True)])
    if ctx.request.POST.get("seen") == seen:
        set_policy(scope, patch, by=ctx.caller)
        return None
    coming = forecast(ctx.caller, scope, patch)
    if not (changes := differences(book, coming.book, scope.segment)):
        raise Invalid("Nothing is changed yet.")
    return Preview(changes, coming, seen)
