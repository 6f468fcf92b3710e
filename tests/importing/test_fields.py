import json
from datetime import UTC, datetime

import pytest

from governance.rules.content import Proposal
from kbportal.importing.fields import field_named
from kbportal.importing.items import Problem


@pytest.fixture
def read_with(read):
    return lambda given: read("a.jsonl", json.dumps({"id": "a", "text": "Text", **given}))[0]


def test_every_claim_field_is_read_except_those_that_the_import_decides():
    unread = {field for field in Proposal.model_fields if field_named(field) != field}
    assert unread == {"statement", "key", "supersedes"}


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        ({"topics": "security"}, {"topics": ["security"]}),
        ({"topics": "a, b c;d\ne,"}, {"topics": ["a", "b c", "d", "e"]}),
        ({"topics": ["a, b", 2026, None]}, {"topics": ["a, b", "2026"]}),
        ({"topics": '["a", "b"]'}, {"topics": ["a", "b"]}),
        ({"topics": "['a', 'b']"}, {"topics": ["a", "b"]}),
        ({"refs": "a.md,b.md"}, {"refs": ["a.md", "b.md"]}),
        ({"refs": "https://a/1,2, b.md,https://c"}, {"refs": ["https://a/1,2", "b.md", "https://c"]}),
        ({"Epistemic Status": " Observed", "colour": "red"}, {"epistemic_status": "observed"}),
        ({"future-use": "Later", "limitations": " "}, {"future_use": "Later"}),
        ({"observedAt": "2026-05-24"}, {"observed_at": datetime(2026, 5, 24, tzinfo=UTC)}),
        ({"freshness": "Unknown"}, {"freshness": {"mode": "unknown"}}),
        ({"freshness": "90 days"}, {"freshness": {"mode": "time", "days": 90}}),
        ({"freshness": {"mode": "time", "days": "90"}}, {"freshness": {"mode": "time", "days": 90}}),
        ({"freshness": '{"mode": "time", "days": 90}'}, {"freshness": {"mode": "time", "days": 90}}),
        ({"freshness": "time", "Freshness days": "90.0"}, {"freshness": {"mode": "time", "days": 90}}),
        (
            {"freshness": "Not applicable", "freshness.rationale": "History"},
            {"freshness": {"mode": "not_applicable", "rationale": "History"}},
        ),
    ],
)
def test_fields_come_out_in_the_types_that_a_proposal_takes(read_with, given, fields):
    assert read_with(given).fields == fields
    Proposal.model_validate({"scope": "acme", "statement": "Text", **fields})


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"freshness": "3 months"}, "whole number of days"),
        ({"freshness_days": "1.200"}, "whole number of days"),
        ({"freshness_days": "1.000"}, "whole number of days"),
        ({"freshness": {"weeks": 3}}, "can hold only"),
        ({"freshness": "30", "freshness_days": "90"}, "twice"),
        ({"lesson": "Be careful"}, "object"),
        ({"topics": "[a, b"}, "not valid YAML"),
    ],
)
def test_a_field_that_cannot_be_understood_is_a_problem_with_its_key(read_with, given, cause):
    problem = read_with(given)
    assert (type(problem), problem.key) == (Problem, "a")
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        *[
            (written, "2026-05-24T00:00Z")
            for written in [
                "24/05/2026",
                "5/24/2026",
                "5/24/26",
                "24.05.2026",
                "24-May-26",
                "May 24th, 2026",
                20260524,
            ]
        ],
        ("2026/02/01", "2026-02-01T00:00Z"),
        ("1 Feb 2026", "2026-02-01T00:00Z"),
        ("02/02/2026", "2026-02-02T00:00Z"),
        ("2026-02-01 3:04 PM", "2026-02-01T15:04Z"),
        ("2026-02-01 15:04:00 UTC", "2026-02-01T15:04Z"),
        ("2026-02-01T01:00:00+02:00", "2026-01-31T23:00Z"),
        ("Sun Feb 01 2026 10:00:00 GMT+0200", "2026-02-01T08:00Z"),
    ],
)
def test_a_date_with_one_reading_is_read(read_with, written, moment):
    assert read_with({"last_reviewed": written}).last_reviewed == datetime.fromisoformat(moment)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "2 January 2024 or 1 February 2024"),
        ("01.02.2024 10:00 UTC", "2 January 2024 or 1 February 2024"),
        ("Mon 01/02/2024", "2 January 2024 or 1 February 2024"),
        ("24/05/26", "24 May 2026 or 26 May 2024"),
        ("260524", "could mean"),
        ("May 2026", "a day, a month and a year"),
        ("24 May", "a day, a month and a year"),
        ("Monday", "a day, a month and a year"),
        ("2026-05-24 10:00 CST", "time zone"),
        ("2026-02-30", "not a date"),
        ("46166", "not a date"),
        (1779580800, "not a date"),
        ("0001-01-01T00:00:00+02:00", "not a date"),
        ("1 " * 10_000, "one date"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_date_is_never_guessed(read_with, written, cause):
    assert cause in read_with({"last_reviewed": written}).cause
