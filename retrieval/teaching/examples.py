"""An example is a question with the article that answers it, or with none."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from django.db.models import Q, QuerySet
from pydantic import Field

from governance.actions.change import changing
from governance.db.snapshots import snapshot
from governance.db.writing import insert_rows, update_rows, writing
from governance.errors import Conflict, Invalid, NotFound
from governance.models.spaces import renew_stamp
from governance.queries.spaces import policy_book, space_id_for
from governance.rules.access import Caller
from governance.rules.fields import FilledText, Identifier, Input, Scope, ScopeName, Strict
from governance.rules.history import Action
from governance.rules.policy import Policy
from retrieval.index import embedding
from retrieval.models import Example, Feedback, Question
from retrieval.resolver import kept, matching, resolver
from retrieval.resolver.example_sets import pack
from retrieval.teaching import naming
from retrieval.text import question
from retrieval.text.masking import masked, question_key, without_passwords

MAX_A_CALL = 1000
MAX_EXAMPLES = 5000
NO_TEXT = "Has no text once its markup is removed"
_SCORED = ("scores", "vector", "model")


class Pair(Strict):
    question: FilledText
    article: Identifier | None = Field(
        description="The key or id of the article that answers it, or null for none"
    )


class Teaching(Input):
    scope: ScopeName
    examples: Annotated[list[Pair], Field(min_length=1, max_length=MAX_A_CALL)]


def teach(teaching: Teaching, *, by: Caller) -> list[Example]:
    """All or nothing. A repeated question replaces the earlier label, and keeps its id."""
    scope = Scope.parse(teaching.scope)
    membership = by.membership(scope.space, "reviewer")
    space_id, k = membership.space_id, policy_book(membership).of(scope.segment).k
    teaching.refuse_secrets()
    claims = naming.claims_named(by, scope, (pair.article for pair in teaching.examples if pair.article))
    examples: dict[str, Example] = {}
    for place, pair in enumerate(teaching.examples):
        if pair.article is not None and pair.article not in claims:
            raise Invalid.about(f"examples.{place}.article", naming.UNKNOWN)
        if not (text := storable(pair.question, space_id)):
            raise Invalid.about(f"examples.{place}.question", NO_TEXT)
        key, claim_id = question_key(text), claims.get(pair.article or "")
        examples[key] = Example(
            space_id=space_id, segment=scope.segment, key=key, text=text, claim_id=claim_id
        )
    _known(space_id, scope.segment, list(examples))
    for example in examples.values():
        _score(example, k)
    with changing(by) as change:
        known = _known(space_id, scope.segment, list(examples))
        for key, example in examples.items():
            example.pk, example.author_id, example.taught_at = known.get(key), by.id, change.now
        changed = [example for example in examples.values() if example.pk]
        update_rows(changed, ("claim", "author", "taught_at", "text", *_SCORED))
        insert_rows([example for example in examples.values() if not example.pk])
        # Its reports have had their answer.
        kept.erase(
            Feedback.objects.filter(question__in=_questions_of(space_id, scope.segment, list(examples)))
        )
        change.record(Action.TAUGHT, space_id, examples=[example.id for example in examples.values()])
        renew_stamp(space_id)
    return list(examples.values())


def storable(message: str, space_id: int) -> str:
    """A ticket's question, masked. A kept question stays as it is, so that its example is of the same text."""
    whole = " ".join(message.split())
    is_short = len(whole) <= 2 * question.MAX_SEARCH_CHARACTERS
    if not (is_short and Question.objects.filter(space_id=space_id, key=question_key(whole)).exists()):
        whole = question.searches(message)[0]
    return masked(without_passwords(whole))


def require_room(space_id: int, segment: str, messages: Iterable[str]) -> None:
    _known(space_id, segment, list({question_key(storable(message, space_id)) for message in messages}))


def _known(space_id: int, segment: str, keys: Sequence[str]) -> dict[str, int]:
    """The ids of the examples that these questions have already. Refuses if the others would not fit."""
    in_space = Example.objects.filter(space_id=space_id)
    known = dict(in_space.filter(segment=segment, key__in=keys).values_list("key", "id"))
    if (room := MAX_EXAMPLES - in_space.count()) < len(keys) - len(known):
        raise Conflict(
            f"A space holds at most {MAX_EXAMPLES:,} examples, and this one has room for {room:,} more. "
            "Send fewer, or delete some."
        )
    return known


@snapshot()
def _score(example: Example, k: int) -> None:
    """Notes how the resolver scores it untaught, which is what it will correct."""
    found = matching.match(example.text, resolver.quotable_pool(example.space_id, example.segment), k)
    example.scores = [[hit.row.id, hit.score and max(round(hit.score, 5), 1e-5)] for hit in found.scored()]
    example.vector, example.model = pack(found.vector), embedding.embedder().identity


def _questions_of(space_id: int, segment: str, keys: Sequence[str]) -> QuerySet[Question]:
    return Question.objects.filter(Q(segment=segment) if segment else Q(), space_id=space_id, key__in=keys)


def listed(caller: Caller, scope: Scope) -> QuerySet[Example]:
    """Newest first. A space's list has those of its segments too."""
    examples = Example.objects.filter(space_id=space_id_for(caller, scope.space, "reviewer"))
    examples = examples.filter(segment=scope.segment) if scope.segment else examples
    return examples.defer(*_SCORED).select_related("author", "space").order_by("-id")


def delete(example_id: int, *, by: Caller) -> None:
    """The kept question of the same text goes with it."""
    with changing(by) as change:
        example = Example.objects.filter(id=example_id, space_id__in=by.holders_space_ids()).first()
        if not example:
            raise NotFound("There is no example with this id in your spaces.")
        by.membership(example.space.name, "reviewer")
        kept.erase(_questions_of(example.space_id, example.segment, [example.key]))
        kept.erase(Example.objects.filter(id=example.id))
        change.record(Action.EXAMPLE_DELETED, example.space_id, examples=[example.id])
        renew_stamp(example.space_id)


def score_again() -> Iterator[None]:
    """After a change of embedding model. Until then, such an example answers only its own question."""
    if not Example.objects.exists():
        return
    outdated = Example.objects.exclude(model=embedding.embedder().identity)
    while examples := list(outdated.order_by("space_id")[:50]):
        for example in examples:
            _score(example, Policy.k)
        with writing():
            update_rows(examples, _SCORED)
            for space_id in {example.space_id for example in examples}:
                renew_stamp(space_id)
        yield
