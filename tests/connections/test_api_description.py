import pytest
import schemathesis
from jsonschema import Draft202012Validator

from tests.cast import ok


@pytest.fixture
def description(client):
    return ok(client.get("/api/v1/openapi.json"))


def operations(description):
    paths = description["paths"].items()
    return {each["operationId"]: (method, path, each) for path, own in paths for method, each in own.items()}


def test_it_is_valid_openapi_and_explains_every_call(description):
    schemathesis.openapi.from_dict(description).validate()
    sections = {tag["name"] for tag in description["tags"]}
    for name, (_, _, operation) in operations(description).items():
        assert operation.get("description"), name
        assert set(operation["tags"]) <= sections


def test_every_example_is_accepted_and_answered_as_described(team, description):
    calls = {name: call for name, call in operations(description).items() if "requestBody" in call[2]}
    for number, (name, (method, path, operation)) in enumerate(calls.items()):
        make = team.scout.propose if name == "review" else team.approved
        target = team.scout.observe("Rain") if "episodes" in path else make(f"Shelf {number} is full.")
        path = path.removeprefix("/api/v1").format(id=target["id"])
        [example] = [
            each["example"] for each in operation["requestBody"]["content"].values() if "example" in each
        ]
        query = "scope=support&source=handbook" if name == "start_import" else "scope=support"
        caller = team.scout if name == "retire" else team.ada
        response = caller.send(method.upper(), f"{path}?{query}", example)
        assert response.status_code < 300, (name, response.content)
        if (
            content := operation["responses"][str(response.status_code)]
            .get("content", {})
            .get("application/json")
        ):
            Draft202012Validator({**content["schema"], **description}).validate(response.json())
