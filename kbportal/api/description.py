"""What the OpenAPI description says beyond what the views and models give it."""

from typing import Any

from pydantic import TypeAdapter

from kbportal.api.problems import PROBLEM_JSON, STATUS_OF, Problem

INTRODUCTION = """\
A knowledge base that a team's AI agents share and its people govern. Agents can also connect over MCP, at `/mcp`.

- **Tokens.** Send `Authorization: Bearer TOKEN`. An admin makes an agent's token under *People and agents*.
- **Input.** Types are strict, times are RFC 3339, and an unknown key is an error, except in a routed request.
- **Errors** are `application/problem+json`: a `code`, a `detail` that says what to fix, and `errors` by field.
- **Lists** return `next`. Send it as `after` for the following page.
- **Limits.** A request may be 2 MiB (an import 32), a statement 512 KiB, and any other text 64 KiB.
"""
SECTIONS = {
    "answers": "Get knowledge: a briefing for a task, or one approved article for a customer",
    "teaching": "Report an answer, see what the resolver was asked, and teach it",
    "claims": "Propose, read, endorse and review",
    "evidence": "Report what happened, and what changed",
    "imports": "Publish articles from files",
    "membership": "Who you are, your inbox, the policy and the history",
}
REFUSALS = {
    401: "The token is missing, expired or revoked",
    403: "Your role, your token's limits or your part in this claim does not allow it",
    404: "It does not exist, or you may not see it",
    409: "Its state does not allow it, or someone else acted first",
    413: "The request or one of its texts is past its limit",
    422: "A field is wrong, cites what you may not read, or holds a credential",
    429: "Too many requests, waiting proposals or open objections",
    503: "The database or the index cannot answer yet",
}
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}}

_REF = "https://git.example.com/shop/blob/main/refunds.md"
_TICKET = {"label": "billing", "body": "When will I get my refund?"}
# A body for each call, which the API accepts as it stands.
EXAMPLES: dict[str, dict[str, Any]] = {
    "brief": {"scope": "support", "task": "Answer a question about refunds"},
    "resolve": _TICKET,
    "submit_batch": {"scope": "support", "requests": [_TICKET]},
    "give_feedback": {"scope": "support", "body": "Where is my refund?", "served": None, "verdict": "wrong"},
    "teach": {"scope": "support", "examples": [{"question": "Are you hiring?", "article": None}]},
    "propose": {
        "scope": "support",
        "statement": "A refund reaches the customer within five working days.",
        "future_use": "When a customer asks where their refund is",
        "refs": [_REF],
        "epistemic_status": "observed",
        "limitations": "Card payments only",
    },
    "endorse": {"verdict": "corroborate", "basis": "The last ten refunds each took under five days."},
    "retire": {"reason": "We changed payment provider."},
    "comment": {"text": "Does this hold for bank transfers?"},
    "review": {"verdict": "approve", "basis": "It matches the provider's terms."},
    "correct": {"reason": "The provider got quicker.", "statement": "A refund takes three working days."},
    "redact_claim": {"reason": "It names a customer."},
    "observe": {"scope": "support", "kind": "outcome", "content": "The refund arrived after four days."},
    "redact_episode": {"reason": "It names a customer."},
    "report_change": {"scope": "support", "uris": [_REF]},
    "change_policy": {"required_approvals": 2},
}


def complete(schema: dict[str, Any]) -> None:
    schema["tags"] = [{"name": name, "description": text} for name, text in SECTIONS.items()]
    models = schema["components"]["schemas"]
    models["Problem"] = TypeAdapter(Problem).json_schema()
    models["CorrectionBody"]["properties"] |= {
        name: {"anyOf": [{key: value for key, value in field.items() if key != "default"}, {"type": "null"}]}
        for name, field in models["Proposal"]["properties"].items()
        if name != "supersedes"
    }
    for path in schema["paths"].values():
        for method, operation in path.items():
            operation["summary"] = operation["summary"].capitalize()
            if example := EXAMPLES.get(operation["operationId"]):
                operation["requestBody"]["content"]["application/json"]["example"] = example
            statuses = [status for status in REFUSALS if method != "get" or status not in (409, 413)]
            operation["responses"] |= {status: _refusal(status) for status in statuses}


def _refusal(status: int) -> dict[str, Any]:
    codes = ", ".join(f"`{kind.code}`" for kind, own in STATUS_OF.items() if own == status)
    return {
        "description": f"{REFUSALS[status]} ({codes})",
        "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
        **({"headers": RETRY_AFTER} if status in (429, 503) else {}),
    }
