"""What has been taught: listing, deleting, saving from the Playground and loading from a file."""

from django import forms
from django.http import HttpResponse

from governance.queries.claims import PAGE_SIZE, page_of
from governance.rules.fields import Scope
from kbportal.importing.examples import Loaded, load
from kbportal.pages import lists
from kbportal.pages.answers import picking
from kbportal.pages.context import PageContext, number, page, refusals_on
from kbportal.pages.form_fields import scope_in, segment_field
from kbportal.templatetags.words import counted
from retrieval.teaching import examples as teaching
from retrieval.teaching import naming

MOST_PROBLEMS_SHOWN = 20


class FileForm(forms.Form):
    file = forms.FileField(label="CSV or JSON Lines file")
    segment = segment_field()


@page("reviewer")
def examples(ctx: PageContext) -> HttpResponse:
    sent, loaded = ctx.posted, Loaded(0, [])
    if sent and "delete" in sent:
        teaching.delete(number(sent.get("delete")) or 0, by=ctx.caller)
        return ctx.done("Deleted.")
    if sent and "question" in sent:
        picking.teach(ctx, sent.get("segment", ""), [sent.get("question", "")])
        return ctx.done("Saved as an example.")
    form = FileForm(sent, ctx.request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            loaded = load(
                form.cleaned_data["file"], scope_in(ctx, form.cleaned_data["segment"]), by=ctx.caller
            )
            if not loaded.skipped:
                return ctx.done(f"Taught {counted(loaded.taught, 'example')}.")
    listed = teaching.listed(ctx.caller, Scope(ctx.space.space))
    words = ctx.query.get("q", "").strip()
    found = page_of(
        listed.filter(text__icontains=words[:200]), lists.cursor(ctx), PAGE_SIZE, newest_first=True
    )
    claims = naming.current(example.claim_id for example in found.items)
    return ctx.render(
        "answers/examples.html",
        title="Answers",
        section="answers",
        form=form,
        loaded=loaded,
        problems=loaded.skipped[:MOST_PROBLEMS_SHOWN],
        rows=[(example, claims.get(example.claim_id or 0)) for example in found.items],
        words=words,
        more=lists.next_url(ctx, found.next),
        total=listed.count(),
        most=teaching.MAX_EXAMPLES,
    )
