"""Groups the questions that nothing answers by their meaning."""

from typing import NamedTuple

import numpy as np
from django.db.models import Exists, Q

from governance.rules.access import Caller
from governance.rules.fields import Scope
from retrieval.models import Question
from retrieval.resolver import example_sets, resolver
from retrieval.teaching import questions

# The questions of a gap are at least this near to its central one.
SAME_SUBJECT = 0.6
MOST_GROUPED = 2000
MOST_SHOWN = 20
MOST_TRIED = 40


class Gap(NamedTuple):
    # The central one first.
    questions: list[Question]
    answer: resolver.Answer

    @property
    def asked(self) -> int:
        return sum(max(question.count, 1) for question in self.questions)


def largest(caller: Caller, space: str) -> list[Gap]:
    """A gap whose central question is answered by now has closed, and is left out."""
    answered = Exists(questions.its_example().exclude(claim=None))
    missed = Q(outcome__in=["no_match", "unreviewed", "internal"]) | Q(
        Exists(questions.its_example().filter(claim=None))
    )
    found = questions.visible(caller, Scope(space)).filter(missed, ~answered)
    gaps = []
    for group in _grouped(list(found.order_by("-count", "-asked_at")[:MOST_GROUPED]))[:MOST_TRIED]:
        answer = resolver.choose(caller, Scope(space, group[0].segment), [group[0].text])
        if not answer.article:
            gaps.append(Gap(group, answer))
        if len(gaps) == MOST_SHOWN:
            break
    return gaps


def _grouped(found: list[Question]) -> list[list[Question]]:
    """Takes the question with the most requests near it, and those, again and again. Scopes are kept apart."""
    vectors = example_sets.unpack([(question.vector, question.model) for question in found])
    _, segments = np.unique([question.segment for question in found], return_inverse=True)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 2)
    near = (cosines >= SAME_SUBJECT) & (segments[:, None] == segments)
    counts = np.array([max(question.count, 1) for question in found], dtype=np.float32)
    sizes, groups = near @ counts, list[list[Question]]()
    while counts.any() and len(groups) < MOST_TRIED:
        centre = int(np.where(counts > 0, sizes, -1).argmax())
        members = np.flatnonzero(near[centre] & (counts > 0))
        groups.append([found[place] for place in members[np.argsort(-cosines[centre, members])]])
        sizes -= near[:, members] @ counts[members]
        counts[members] = 0
    return groups
