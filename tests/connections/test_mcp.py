"""The MCP server, through the SDK's own client, against a real server."""

import asyncio
import json
from types import SimpleNamespace

import httpx
import pytest
from jsonschema import Draft202012Validator
from mcp.shared.exceptions import MCPError

from governance.rules.content import Proposal
from tests.cast import REQUIRED
from tests.data.conftest import database_of
from tests.installations import PATIENCE_SECONDS, Installation, wait_until
from tests.mcp_client import in_session

TOOLS = "brief resolve feedback get observe propose endorse retire report_change inbox answer".split()  # noqa: SIM905
SECRET = "ghp_" + "Zq8Lm3Vx7Rt2Kp9Wn4Yb6Hd1Fs5Gc0Ja3UeT"
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
CAST = """
import json
from tests.cast import Member, Team
team = Team()
team.roamer = Member("roamer", "agent", "contributor")
team.roamer.grant("contributor", "sales")
print(json.dumps({name: member.token for name, member in vars(team).items()}))
"""


class Connection:
    def __init__(self, installation, token):
        self.url, self.headers = f"{installation.url}/mcp", {"Authorization": f"Bearer {token}"}
        self.api = installation.client(token)

    def session(self, work, mode="auto"):
        return in_session(self.url, self.headers, work, mode)

    def result(self, tool, **arguments):
        return self.session(lambda client: client.call_tool(tool, arguments))

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        return json.loads(result.content[0].text)

    def propose(self, statement, **fields):
        return self.call("propose", statement=statement, for_customers=True, **REQUIRED, **fields)

    def approve(self, claim):
        self.api.post(f"/claims/{claim['id']}/reviews", json={"verdict": "approve"}).raise_for_status()

    def post(self, headers=(), **options):
        headers = {**self.headers, "Accept": "application/json, text/event-stream", **dict(headers)}
        return httpx.post(self.url, headers=headers, timeout=PATIENCE_SECONDS, **options)


def connect(installation):
    installation.serve()
    tokens = json.loads(installation.run("shell", "--no-imports", "-c", CAST).stdout)
    connections = {name: Connection(installation, token) for name, token in tokens.items()}
    return SimpleNamespace(installation=installation, **connections)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("mcp") / "data")
    try:
        yield connect(installation)
    finally:
        installation.stop()
    assert "Traceback" not in installation.log.read_text()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_new_and_old_clients_get_described_tools_and_can_call_them(live, mode):
    async def look(client):
        return client.instructions, (await client.list_tools()).tools, await client.call_tool("inbox")

    instructions, tools, inbox = live.scout.session(look, mode)
    assert "`brief`" in instructions
    assert "items" in json.loads(inbox.content[0].text)
    assert [tool.name for tool in tools] == TOOLS
    assert {t.name for t in tools if t.annotations.read_only_hint} == {"brief", "resolve", "get", "inbox"}
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert "scope" not in tool.input_schema.get("required", [])
    schemas = {tool.name: tool.input_schema for tool in tools}
    assert {"sensitivity", "audience"} < set(schemas["propose"]["properties"]) < set(Proposal.model_fields)
    assert schemas["propose"]["additionalProperties"] is True
    assert "$ref" not in json.dumps(schemas)
    listing = live.scout.post(json=LIST).json()["result"]["tools"]
    assert len(json.dumps(listing, separators=(",", ":"))) < 5400


def test_an_agent_does_its_whole_job_without_naming_a_scope(live):
    scout, mina, uri = live.scout, live.mina, "repo:ops/restarts.md"
    text = '# Worker restarts\r\n\r\nA worker that keeps restarting is "out of memory".  \r\n'
    question = {"body": "my worker keeps restarting, why?"}
    episode = scout.call("observe", kind="outcome", content="More memory stopped the restarts.")
    assert scout.call("get", id=episode["id"]) == episode
    claim = scout.propose(text, episodes=[episode["id"]], refs=[uri])
    assert (claim["scope"], claim["state"], claim["repeat"]) == ("support", "proposed", False)
    assert scout.propose(text, episodes=[episode["id"]], refs=[uri])["repeat"]
    assert scout.call("resolve", **question)["abstained"] == "no_match"

    cursor = scout.call("inbox")["next"]
    mina.api.post(f"/claims/{claim['id']}/comments", json={"text": "On every host?"})
    [asked] = scout.call("inbox", after=cursor)["items"]
    assert scout.call("answer", id=asked["claim_id"], text="On all three.")["action"] == "answered"
    mina.approve(claim)

    [item] = scout.call("brief", task="worker restarts", format="json")["items"]
    assert item["id"] == claim["id"]
    briefed = scout.result("brief", task="worker restarts")
    assert briefed.structured_content is None
    assert text in briefed.content[0].text and f"## {claim['id'][:12]} (approved" in briefed.content[0].text
    article = scout.result("resolve", **question).content[0].text
    assert article == scout.api.post("/resolve?scope=support", json=question).content.decode()
    assert article.endswith(f"---\n{text}")

    assert scout.call("report_change", uri=uri) == {"affected": [claim["id"]]}
    nothing = scout.call("resolve", message=question)
    assert (nothing["article"], nothing["abstained"]) == (None, "stale")
    assert "out of date" in nothing["detail"]
    objection = {"id": claim["id"], "verdict": "contradict", "basis": "It was the disk."}
    assert live.critic.call("endorse", **objection)["state"] == "disputed"
    assert scout.call("retire", id=claim["id"], reason="It was wrong.")["retirement_requested"]

    by_api, by_mcp = scout.api.get(f"/claims/{claim['id']}").json(), scout.call("get", id=claim["id"])
    assert {**by_mcp, "staleness_seconds": 0} == {**by_api, "staleness_seconds": 0}
    events = scout.api.get(f"/claims/{claim['id']}/history").json()["items"]
    assert {event["via"] for event in events if event["actor"] in ("scout", "critic")} == {"mcp"}


def test_an_agent_with_several_spaces_is_told_which(live):
    problem = live.roamer.refusal("brief", task="pricing")
    assert problem["code"] == "validation_error"
    assert "sales, support" in problem["errors"]["scope"][0]
    assert live.roamer.call("brief", task="pricing", scope="sales", format="json") == {
        "items": [],
        "conflicts": [],
    }


@pytest.mark.parametrize(
    ("who", "fields", "code"),
    [
        ("scout", {"topics": "security"}, "validation_error"),
        ("scout", {"colour": "red"}, "validation_error"),
        ("scout", {"limitations": None}, "validation_error"),
        ("scout", {"statement": "x" * 600_000}, "too_large"),
        ("scout", {"episodes": ["0" * 32]}, "scope_error"),
        ("scout", {"statement": f"Deploy with {SECRET}"}, "secret_detected"),
        ("scout", {"topics": SECRET}, "validation_error"),
        ("reader", {}, "policy_error"),
        ("outsider", {}, "not_found"),
    ],
)
def test_a_refusal_is_the_apis_own_and_repeats_no_secret(live, who, fields, code):
    agent, body = (
        getattr(live, who),
        {"scope": "support", "statement": "Tea is at four.", **REQUIRED, **fields},
    )
    problem = agent.refusal("propose", **body)
    assert problem["code"] == code
    assert problem == agent.api.post("/claims", json=body).json()
    assert SECRET not in json.dumps(problem) + live.installation.log.read_text()


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("get", {}, "id"),
        ("get", {"id": "0" * 64, "full": True}, "full"),
        ("inbox", {"limit": "five"}, "limit"),
        ("brief", {"task": "tea", "limit": "true"}, "limit"),
        ("propose", {"statement": "Tea is at four.", "sensitive": True}, "sensitive"),
        ("inbox", {"since": "5"}, "since"),
        ("resolve", {"label": "billing"}, "body"),
        ("brief", {"task": "a\0b"}, "task"),
    ],
)
def test_bad_arguments_are_named(live, tool, arguments, field):
    assert list(live.scout.refusal(tool, **arguments)["errors"]) == [field]


def test_arguments_work_as_clients_send_them_whether_or_not_they_are_listed(live):
    added = {"sessionId": "7", "action": "sendMessage", "chatInput": "Hello", "toolCallId": "call_7"}
    as_strings = {"topics": '["kitchen"]', "freshness": '{"mode": "time", "days": 9}', "title": "[1]"}
    claim = live.scribe.propose("The kettle is descaled monthly.", kind="procedural", **as_strings, **added)
    assert (claim["topics"], claim["freshness"]["days"], claim["title"]) == (["kitchen"], 9, "[1]")
    assert claim["kind"] == "procedural"
    assert not live.scribe.result("brief", task="kettle", limit="5", shared="false", **added).is_error


def test_get_takes_the_short_id_of_a_claim_or_an_episode(live):
    episode = live.scribe.call("observe", kind="observation", content="The lift stopped twice.")
    claim = live.scribe.propose("The lift is serviced in March.")
    for made in (episode, claim):
        assert live.scribe.call("get", id=made["id"][:12])["id"] == made["id"]


def test_a_trailing_slash_is_the_same_address(live):
    headers = {**live.scout.headers, "Accept": "application/json, text/event-stream"}
    response = httpx.post(f"{live.scout.url}/", headers=headers, json=LIST, timeout=PATIENCE_SECONDS)
    assert response.json() == live.scout.post(json=LIST).json()


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/.well-known/oauth-protected-resource/mcp"),
        ("GET", "/.well-known/oauth-authorization-server"),
        ("GET", "/mcp/.well-known/openid-configuration"),
        ("POST", "/register"),
    ],
)
def test_a_client_that_looks_for_oauth_is_told_to_use_a_token(live, method, path):
    response = httpx.request(method, live.installation.url + path, timeout=PATIENCE_SECONDS)
    assert response.status_code == 404
    assert "Authorization: Bearer" in response.json()["error_description"]


def test_a_reviewers_token_can_neither_review_nor_ask(live):
    claim, mina = live.scribe.propose("The office plants are watered on Fridays."), live.mina
    assert mina.refusal("answer", id=claim["id"], text="Who says?")["code"] == "policy_error"
    assert mina.refusal("answer", id=claim["id"], text="Who says?", to="scribe")["code"] == "validation_error"
    assert (
        mina.refusal("endorse", id=claim["id"], verdict="approve", basis="Yes")["code"] == "validation_error"
    )
    assert mina.refusal("retire", id=claim["id"], reason="No")["code"] == "policy_error"

    async def review(client):
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("review", {"id": claim["id"], "verdict": "approve"})

    mina.session(review)
    assert [e["action"] for e in mina.api.get(f"/claims/{claim['id']}/history").json()["items"]] == [
        "proposed"
    ]
    assert live.critic.refusal("get", id=claim["id"])["code"] == "not_found"


def test_calls_at_the_same_time_keep_their_own_callers(live):
    async def observe(connection):
        return await asyncio.to_thread(connection.call, "observe", kind="observation", content="Rain")

    async def together():
        return await asyncio.gather(*(observe(getattr(live, name)) for name in names))

    names = ["scout", "scribe", "outsider"] * 3
    assert [episode["observer"] for episode in asyncio.run(together())] == names


def test_a_request_needs_no_session_and_meets_no_redirect(live):
    response = live.scout.post(json=LIST)
    assert response.status_code == 200
    assert "mcp-session-id" not in response.headers
    assert len(response.json()["result"]["tools"]) == len(TOOLS)
    assert httpx.get(live.scout.url, headers=live.scout.headers).status_code == 405


@pytest.mark.parametrize(
    ("headers", "status", "code"),
    [
        ({"Authorization": ""}, 401, "unauthenticated"),
        ({"Authorization": "Bearer unknown"}, 401, "unauthenticated"),
        ({"Host": "elsewhere.example"}, 403, "policy_error"),
        ({"Origin": "https://elsewhere.example"}, 403, "policy_error"),
        ({"Origin": "null"}, 403, "policy_error"),
    ],
)
def test_strangers_are_turned_away(live, headers, status, code):
    response = live.scout.post(headers, json=LIST)
    assert (response.status_code, response.json()["code"]) == (status, code)


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["with a length", "in chunks"])
def test_a_request_over_two_mebibytes_is_refused(live, framing):
    response = live.scout.post(content=framing(b" " * (2 * 1024 * 1024 + 1)))
    assert (response.status_code, response.json()["code"]) == (413, "too_large")


def test_a_malformed_message_is_neither_echoed_nor_logged(live):
    call = {**LIST, "method": "tools/call", "params": {"name": "propose", "arguments": SECRET}}
    for body in (json.dumps(call), json.dumps([call]), f'{{"statement": "{SECRET}'):
        response = live.scout.post({"Content-Type": "application/json"}, content=body)
        assert "error" in response.json()
        assert SECRET[:12] not in response.text + live.installation.log.read_text()


def test_starting_the_server_does_not_import_the_sdk(installation):
    code = "import sys, kbportal.management.commands.serve, kbportal.server.application as a; a.application()"
    done = installation.run("shell", "--no-imports", "-c", f"{code}; print('mcp' in sys.modules)")
    assert done.stdout.strip() == "False"


def test_the_api_and_mcp_share_one_rate_limit(installation):
    installation.env["KB_TOKEN_REQUESTS_PER_MINUTE"] = "8"
    scout = connect(installation).scout

    async def after_the_api_used_it_up(client):
        await client.list_tools()
        while scout.api.get("/me").status_code == 200:
            pass
        return await client.call_tool("inbox")

    result = scout.session(after_the_api_used_it_up)
    assert (result.is_error, result.structured_content["code"]) == (True, "rate_limited")
    assert result.structured_content["retry_after"] > 0
    refused = scout.post(json=LIST)
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)


def test_a_limited_token_has_only_its_own_tools_and_its_use_is_noted(live):
    run = live.installation.run
    limited = Connection(
        live.installation, run("token", "roamer", "--only", "brief,report", "--space", "sales").stdout.strip()
    )
    listed = limited.session(lambda client: client.list_tools()).tools
    assert [tool.name for tool in listed] == ["brief", "report_change"]
    assert limited.call("report_change", uris=["file:none.md"])["affected"] == []
    for refusal in (limited.refusal("inbox"), limited.refusal("brief", task="Anything", scope="support")):
        assert refusal["status"] == 403
    last_use = "SELECT last_used_at FROM governance_token WHERE space_id IS NOT NULL"
    with database_of(live.installation) as database:
        wait_until(lambda: database.execute(last_use).fetchone()[0], "the token's last use")
