"""Log-ins, failed ones and changes to tokens, of one space's members."""

from django.http import HttpResponse

from governance.actions.access_log import KEPT_FOR
from governance.models import AccessEntry
from governance.queries.access_log import entries
from kbportal.pages import lists
from kbportal.pages.context import PageContext, page


@page("admin")
def access_log(ctx: PageContext) -> HttpResponse:
    kind = lists.menu(ctx, "kind", "What", "Everything", dict(AccessEntry.Kind.choices))
    name = ctx.query.get("name", "")
    found = entries(ctx.caller, ctx.space.space, lists.cursor(ctx), kind.chosen, name)
    return ctx.render(
        "manage/access_log.html",
        200,
        title="Access log",
        section="people",
        menu=kind,
        name=name,
        entries=found.items,
        more=lists.next_url(ctx, found.next),
        days=KEPT_FOR.days,
    )
