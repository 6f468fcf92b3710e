"""Schemathesis against every call, with the ids and scopes of real records mixed into what it makes up."""

import os
import random
from collections import defaultdict

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from django.db import connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.cast import ok

EXAMPLES = int(os.environ.get("KB_TEST_EXAMPLES", 8))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.response_headers_conformance,
]
ARTICLE = b'{"id": "lifts", "text": "The lift is slow."}'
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
    "give_feedback": {"scope": "support", "body": "Do you sell tea?", "served": None, "verdict": "wrong"},
    "teach": {"scope": "support", "examples": [{"question": "Is it raining?", "article": None}]},
}


@pytest.fixture
def schema(db, monkeypatch):
    # The end of a request would otherwise close the test's transaction.
    monkeypatch.setattr(connections["default"], "close_if_unusable_or_obsolete", lambda: None)
    return schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())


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
    ok(auto.ada.post("/feedback", SOUND["give_feedback"]))
    ok(auto.ada.post("/examples", SOUND["teach"]))
    return {
        "imports": [ok(auto.ada.post("/imports?scope=support&source=faq", ARTICLE))["id"]],
        **{
            name: [item["id"] for item in ok(auto.ada.get(f"/{name}?scope=support"))["items"]]
            for name in ("questions", "examples")
        },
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
    if name == "start_import":
        case.body = ARTICLE
        if not keep:
            case.query = {"scope": "support", "source": "faq"}
    elif isinstance(case.body, dict):
        case.body = SOUND[name] | {field: case.body[field] for field in keep if field != "scope"}


def test_no_call_crashes_or_replies_outside_its_schema(auto, schema, real_ids):
    statuses, chance = defaultdict(set), random.Random(0)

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
            for keep in (fields, chance.sample(fields, min(2, len(fields)))):
                case.body = made_up
                aim(case, name, chance.choice(ids), keep)
                send(case)
            for real_id in ids if min(statuses[operation.label]) >= 300 else ():
                aim(case, name, real_id, [])
                send(case)

        each()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        try_out(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            try_out(operation, GenerationMode.NEGATIVE)
    assert [each.label for each in operations if min(statuses[each.label]) >= 300] == []
