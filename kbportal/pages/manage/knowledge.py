"""Searching and browsing all that one may see."""

from dataclasses import astuple, fields

from django.http import HttpResponse

from governance.queries import catalogue
from kbportal.pages import lists, vocabulary
from kbportal.pages.visits import Visit, page
from retrieval.lexicon import holding_every_word

STATES: dict[str, str] = {
    catalogue.LIVE: "Live",
    **{str(state): word for state, (word, _) in vocabulary.STATES.items()},
}


@page()
def knowledge(visit: Visit) -> HttpResponse:
    names = [field.name for field in fields(catalogue.Filters)]
    filters = catalogue.Filters(*(visit.query.get(name, "").strip() for name in names))
    q = visit.query.get("q", "").strip()
    words = holding_every_word(visit.space.space_id, q)
    found = catalogue.find(visit.caller, visit.space.space, filters, words, lists.cursor(visit))
    return visit.render(
        lists.template_for(visit, "manage/knowledge.html"),
        title="Knowledge",
        q=q,
        filtered=bool(q or any(astuple(filters))),
        claims=found.items,
        more=lists.next_url(visit, found.next),
        menus=lambda: _menus(visit),
    )


def _menus(visit: Visit) -> list[lists.Menu]:
    segments, topics, authors = catalogue.choices(visit.caller, visit.space.space)
    return [
        lists.menu(visit, "state", "State", "Any state", STATES),
        lists.scope_menu(visit, segments),
        lists.menu(visit, "topic", "Topic", "Any topic", topics),
        lists.menu(visit, "author", "Author", "Any author", lists.actor_options(authors)),
    ]
