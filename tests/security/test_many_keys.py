import pytest
from pydantic import ValidationError

from governance.rules.content import Proposal
from governance.rules.fields import MAX_KEYS_CHECKED
from tests.cast import refused

MANY = {f"k{n}": None for n in range(5000)}
CLAIM = {"scope": "support", "statement": "Lifts are serviced in May."}


@pytest.mark.parametrize("body", [MANY | CLAIM, CLAIM | {"freshness": MANY}])
def test_only_the_first_unknown_keys_are_looked_at(body):
    with pytest.raises(ValidationError) as refusal:
        Proposal.model_validate(body)
    assert refusal.value.error_count() == MAX_KEYS_CHECKED
    assert {error["type"] for error in refusal.value.errors()} == {"extra_forbidden"}


def test_no_field_is_lost_behind_them(team):
    claim = team.approved(CLAIM["statement"])
    correction = MANY | {"reason": "Clearer", "title": "Lifts"}
    refused(team.ada.post(f"/claims/{claim['id']}/corrections", correction), 422, "validation_error")
    reply = team.reader.post("/resolve?scope=support", MANY | {"body": "When are the lifts serviced?"})
    assert claim["id"] in reply.text
