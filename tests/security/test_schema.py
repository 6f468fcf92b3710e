"""Schemathesis against every call, with the ids and scopes of real records mixed into what it makes up."""

from collections import defaultdict

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.cast import ok

EXAMPLES = 12
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.response_headers_conformance,
]
# For each call with a body, one that succeeds. Made-up values replace some of its fields.
SOUND = {
    "propose": {"scope": "support", "statement": "Lifts are slow."},
    "endorse": {"verdict": "contradict", "basis": "Saw it"},
    "retire": {"reason": "Outdated"},
    "comment": {"text": "Since when?"},
    "review": {"verdict": "revoke", "basis": "Outdated"},
    "correct": {"reason": "Outdated", "statement": "We open at ten."},
    "redact_claim": {"reason": "Private"},
    "redact_episode": {"reason": "Private"},
    "observe": {"scope": "support", "kind": "outcome", "content": "It worked."},
    "report_change": {"scope": "support", "uri": "file:hours"},
    "brief": {"scope": "support", "task": "When do we open?"},
    "resolve": {"body": "When do we open?"},
    "submit_batch": {"scope": "support", "requests": [{"body": "When do we open?"}]},
    "change_policy": {"mode": "review"},
}


@pytest.fixture
def schema(db):
    # As Django's own test client does, or the end of a request would close the test's transaction.
    ends = (signals.request_started, signals.request_finished)
    for signal in ends:
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in ends:
        signal.connect(close_old_connections)


@pytest.fixture
def real_ids(auto):
    disputed = auto.approved("We open at nine.", refs=["file:hours"], key="hours")
    auto.critic.endorse(disputed, "contradict")
    claims = [
        auto.approved("We open on Sundays.", title="Opening days"),
        auto.ada.propose("Tea costs two euros."),
        auto.scout.propose("Probably it rains.", epistemic_status="inferred"),
        disputed,
    ]
    batch = ok(auto.ada.post("/resolutions", SOUND["submit_batch"]))
    return {
        "claims": [claim["id"] for claim in claims],
        "episodes": [auto.scout.observe("It rained.")["id"]],
        "resolutions": [batch["id"]],
    }


def aim(case, name, real_id, keep):
    """Points a case at real records. Of its made-up body, only the fields in `keep` stay."""
    if real_id:
        case.path_parameters["id"] = real_id
    if "scope" in (case.query or {}):
        case.query["scope"] = "support"
    if isinstance(case.body, dict):
        case.body = SOUND[name] | {field: case.body[field] for field in keep if field != "scope"}


def test_no_call_crashes_or_replies_outside_its_schema(auto, schema, real_ids):
    statuses = defaultdict(set)

    def send(case):
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {auto.ada.token}"})
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        statuses[case.operation.label].add(response.status_code)

    def try_out(operation, mode):
        name = operation.definition.raw["operationId"]
        ids = real_ids[operation.path.split("/")[3]] if "{id}" in operation.path else [None]

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def each(case):
            send(case)
            made_up = case.body
            fields = sorted(made_up) if isinstance(made_up, dict) else []
            for real_id in ids:
                for keep in (fields, *([field] for field in fields[:3]), []):
                    case.body = made_up
                    aim(case, name, real_id, keep)
                    send(case)

        each()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        try_out(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            try_out(operation, GenerationMode.NEGATIVE)
    assert [each.label for each in operations if min(statuses[each.label]) >= 300] == []
