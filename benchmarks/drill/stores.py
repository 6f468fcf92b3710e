"""The drill's two direct dealings with an installation, which run inside it: `kbportal shell` calls them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from benchmarks.drill.ledger import AUTO_SPACE, REVIEW_SPACE, Member, Stored, StoredEvent
from governance.actions import members, policies, tokens
from governance.models import Claim, Event, IndexDebt
from governance.rules.access import OPERATOR
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from retrieval.index import chroma, embedding, generations
from retrieval.models import PASSAGES_A_CLAIM, Passage, Resolution
from retrieval.text.passages import split

SAME_VECTOR = 0.999


def print_members(count: int) -> None:
    for space in (REVIEW_SPACE, AUTO_SPACE):
        members.add_space(space, by=OPERATOR)
    policies.set_policy(Scope.parse(AUTO_SPACE), PolicyPatch.parse({"mode": "auto"}), by=OPERATOR)
    made = []
    for n in range(count):
        space, agent, person = (REVIEW_SPACE, AUTO_SPACE)[n % 2], f"agent-{n}", f"person-{n}"
        made.append(
            Member(
                space,
                agent,
                _add(agent, "agent", space, "contributor"),
                _add(person, "person", space, "reviewer"),
            )
        )
    print(json.dumps(made))


def _add(name: str, kind: str, space: str, role: str) -> str:
    members.grant(
        members.Member.parse({"name": name, "kind": kind, "space": space, "role": role}), by=OPERATOR
    )
    return tokens.issue_token(name, "drill", by=OPERATOR)


def print_contents() -> None:
    events = Event.objects.exclude(claim=None).values_list("claim__digest", "action", "note__text", "at")
    stored = Stored(
        statements=dict(Claim.objects.values_list("digest", "statement")),
        events=[
            StoredEvent(claim, action, basis or "", at.timestamp()) for claim, action, basis, at in events
        ],
        finished_batches=list(Resolution.objects.filter(done=True).values_list("uid", flat=True)),
        passages=Passage.objects.count(),
        index_faults=list(index_faults()),
    )
    print(json.dumps(asdict(stored)))


def index_faults() -> Iterator[str]:
    """Splits and embeds every claim afresh, and compares that with SQL's passages and Chroma's vectors."""
    if owed := IndexDebt.objects.count():
        yield f"{owed} claims are still waiting to be indexed"
    wanted: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for claim in Claim.objects.all():
        for n, passage in enumerate(split(claim.title or claim.subject, claim.statement)):
            wanted[claim.space_id][claim.id * PASSAGES_A_CLAIM + n] = passage.embedded
    for space_id, texts in wanted.items():
        if differing := texts.keys() ^ set(
            Passage.objects.filter(space_id=space_id).values_list("id", flat=True)
        ):
            yield f"{len(differing)} passages in SQL differ from their claims"
        collection = chroma.Collection(generations.current(), space_id)
        ids, held = collection.vectors_of(list(texts))
        if not len(texts) == len(ids) == collection.count():
            yield f"Chroma has {collection.count()} vectors, {len(ids)} of them among the {len(texts)} wanted"
        fresh = embedding.embedder().embed([texts[pk] for pk in ids])
        if wrong := int(np.sum(np.sum(fresh * held, axis=1) < SAME_VECTOR)):
            yield f"{wrong} vectors are not those of their passages"
        if lost := sum(hits[0].cosine < SAME_VECTOR for hits in collection.nearest(fresh, 100)):
            yield f"{lost} vectors are stored, but a query does not find them"
