"""Searching and browsing all that one may see."""

from dataclasses import astuple, fields

from django.http import HttpResponse

from governance.queries import browsing
from governance.queries.etags import latest_event_number
from kbportal.pages import bulk, lists, vocabulary
from kbportal.pages.context import PageContext, page
from retrieval.index.postings import holding_every_word
from retrieval.search.whole_words import without_other_words

STATES: dict[str, str] = {
    browsing.LIVE: "Live",
    "for_customers": "For customers",
    "internal": "Internal",
    **{str(state): word for state, (word, _) in vocabulary.STATES.items()},
}
FOR_REVIEWERS = {browsing.UNUSED: "Approved, not served in 90 days"}


@page()
def knowledge(ctx: PageContext) -> HttpResponse:
    outcome = None
    if (sent := ctx.posted) is not None:
        outcome = bulk.decide(ctx, sent.getlist("selected"))
        if not outcome.refused:
            return ctx.done(outcome.summary)
    can_tick = ctx.query.get("state") in browsing.PUBLICATION and ctx.space.at_least("reviewer")
    as_of = latest_event_number(ctx.space.space_id) if can_tick else None
    names = [field.name for field in fields(browsing.Filters)]
    filters = browsing.Filters(*(ctx.query.get(name, "").strip() for name in names))
    q = ctx.query.get("q", "").strip()
    words = holding_every_word(ctx.space.space_id, q)
    words = words and without_other_words(words, q)
    found = browsing.find(ctx.caller, ctx.space.space, filters, words, lists.cursor(ctx))
    return ctx.render(
        lists.template_for(ctx, "knowledge.html"),
        title="Knowledge",
        q=q,
        filtered=bool(q or any(astuple(filters))),
        claims=found.items,
        can_tick=can_tick,
        as_of=as_of,
        outcome=outcome,
        more=lists.next_url(ctx, found.next),
        menus=lambda: _menus(ctx),
    )


def _menus(ctx: PageContext) -> list[lists.Menu]:
    segments, topics, authors = browsing.choices(ctx.caller, ctx.space.space)
    is_reviewer = ctx.space.at_least("reviewer")
    return [
        lists.menu(ctx, "state", "State", "Any state", STATES | FOR_REVIEWERS if is_reviewer else STATES),
        lists.scope_menu(ctx, segments),
        lists.menu(ctx, "topic", "Topic", "Any topic", topics),
        lists.menu(ctx, "author", "Author", "Any author", lists.actor_options(authors)),
    ]
