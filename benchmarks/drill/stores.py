"""The drill's two direct dealings with an installation, which run inside it: `kbportal shell` calls them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from benchmarks.drill.ledger import AUTO_SPACE, COPIED, REVIEW_SPACE, Member, Stored, StoredEvent
from governance.actions import members, policies, tokens
from governance.models import Claim, Event
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from retrieval import proposing
from retrieval.index import chroma, embedding, indexing, state, vectors
from retrieval.index.storing import passages_of
from retrieval.models import PASSAGES_A_CLAIM, Passage, Resolution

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


def add_copies(count: int) -> None:
    """They are provisional, so that no note is held for resembling them."""
    for n in range(count):
        copy = Proposal.parse({"scope": AUTO_SPACE, "statement": COPIED, "key": f"copy-{n}"})
        proposing.propose(copy, by=caller_named("agent-1", "api"))
    print(count)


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
    if left := indexing.backlog():
        yield f"the index still has a backlog of {left}"
    index, stored = state.usable(), dict(Passage.objects.values_list("id", "vector_id"))
    wanted: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for claim in Claim.objects.all():
        for n, passage in enumerate(passages_of(claim)):
            if vector_id := stored.pop(claim.id * PASSAGES_A_CLAIM + n, None):
                wanted[claim.space_id][vector_id] = passage.embedded
            else:
                yield "a claim lacks a passage"
    if stored:
        yield f"{len(stored)} passages belong to no claim's text"
    for space_id, texts in wanted.items():
        assert index
        collection = chroma.Collection(index.generation, space_id)
        fresh = dict(zip(texts, embedding.embedder().embed(list(texts.values())), strict=True))
        copies = {"SQL": dict(zip(*vectors.read(texts), strict=True)), "Chroma": collection.read(list(texts))}
        for place, held in copies.items():
            if wrong := sum(pk not in held or held[pk] @ fresh[pk] < SAME_VECTOR for pk in texts):
                yield f"{wrong} vectors are missing or wrong in {place}"
        if collection.count() > len(texts):
            yield f"Chroma has {collection.count()} vectors for {len(texts)} distinct passages"
        found = collection.nearest(np.array(list(fresh.values())), 100)
        if lost := sum(hits[0].cosine < SAME_VECTOR for hits in found):
            yield f"a query does not find {lost} vectors"
