"""Gives a stored article the title and the ref that its import derives, or the key of what it replaces.

That is no edit, so it makes no revision: the claim keeps its id, its rulings, its objections and its dates.
"""

from contextlib import suppress

from governance.actions import drafts, policies
from governance.actions.change import Change
from governance.actions.search_index import search_index
from governance.errors import Unavailable
from governance.models import Claim
from governance.rules.articles import Article
from governance.rules.content import fingerprint, headline
from governance.rules.history import Action
from governance.rules.letter_pairs import bits_of


def give_ref(change: Change, claim: Claim, article: Article) -> None:
    # A correction's refs are a reviewer's choice, so none of them gives way to a new address.
    own = article.given.refs if claim.import_digest in (article.digest, article.former_digest) else claim.refs
    if article.url and set(refs := article.with_url(own)) != set(claim.refs):
        _record(change, claim)
        claim.refs = refs
        claim.save(update_fields=["as_proposed", "refs"])
        drafts.retag_refs(claim)


def give_title(change: Change, claim: Claim, article: Article) -> bool:
    """Says whether it did, as the claim must then be indexed again."""
    is_marked = any(mark["field"] == "title" for mark in article.marks)
    if claim.title or not article.proposal.title or is_marked:
        return False
    _record(change, claim)
    claim.title = article.proposal.title
    claim.headline, claim.fingerprint = headline(claim.content), fingerprint(claim.content)
    claim.save(update_fields=["as_proposed", "title", "headline", "fingerprint"])
    Claim.objects.filter(id=claim.id).update(**bits_of(claim.headline))
    policies.check_topics(change, [claim])
    return True


def give_key(change: Change, claim: Claim, key: str) -> None:
    """Unless another article of its scope has that key."""
    holders = Claim.objects.filter(space_id=claim.space_id, segment=claim.segment, key=key)
    if not key or holders.exclude(line=claim.line).exists():
        return
    _record(change, claim)
    claim.as_proposed, claim.key = {**(claim.as_proposed or {}), "key": claim.key}, key
    claim.save(update_fields=["as_proposed", "key"])
    with suppress(Unavailable):
        search_index().replace([claim])


def _record(change: Change, claim: Claim) -> None:
    change.record(Action.LABELLED, claim)
    change.touch(claim)
    claim.as_proposed = claim.as_proposed or {"title": claim.title, "refs": claim.refs}
