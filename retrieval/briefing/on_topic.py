"""Decides whether a search found anything about its task, or only the least distant of unrelated claims."""

import math
from collections.abc import Sequence

from retrieval.scoring.query import Query, coverage
from retrieval.search.search import Scored

# A retriever that is this sure is believed.
SURE = 0.6
WORDS_NEED_COSINE = 0.3
# The more claims there are, the nearer the nearest comes by chance. It was measured up to this many.
MOST_CLAIMS = 500
LEAST_EVIDENCE = 0.165
EVIDENCE_A_LOG_OF_CLAIMS = 0.055
SCORE_WEIGHT, COSINE_WEIGHT, WORDS_WEIGHT = 0.45, 0.55, 0.1


def is_on_topic(query: Query, hits: Sequence[Scored], searches: int = 1) -> bool:
    """`searches` is how many parts of the task were tried, each of which is another chance of an accident."""
    if not hits:
        return False
    score = max(hit.score for hit in hits)
    if score >= SURE:
        return True
    passages = [passage for hit in hits for passage in hit.candidate.passages]
    covered = max(coverage(query.shares, passage.terms) for passage in passages)
    cosine = max(passage.cosine for passage in passages)
    # Having all of a task's words is enough, unless they are as common and as empty as "yes, continue".
    if searches == 1 and math.isclose(covered, 1) and (cosine >= WORDS_NEED_COSINE or query.familiarity < 1):
        return True
    evidence = (
        SCORE_WEIGHT * score
        + COSINE_WEIGHT * cosine
        + WORDS_WEIGHT * math.log1p(covered * sum(query.terms.values()))
    )
    chances = min(max(1, query.claims), MOST_CLAIMS) * searches
    return evidence >= LEAST_EVIDENCE + EVIDENCE_A_LOG_OF_CLAIMS * math.log(chances)
