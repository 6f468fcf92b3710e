import httpx

from tests.cast import PASSWORD
from tests.data.make_stored import ASKED, REFUNDS, TOKEN


def check_serves_the_stored_data(installation):
    """Starts the server, and uses the token, the password and the knowledge that `make_stored` left."""
    installation.serve()
    installation.wait_for_index()
    with installation.client(TOKEN) as scout:
        answer = scout.post("/resolve?scope=support", json={"body": ASKED})
        assert answer.content.endswith(b"\n---\n" + REFUNDS.encode())
        claims = {claim["key"]: claim for claim in scout.get("/claims?scope=support").json()["items"]}
        for state in ("provisional", "disputed", "stale", "proposed", "rejected", "retired"):
            assert claims[state]["state"] == state
        assert (claims["refunds"]["state"], claims["refunds"]["confidence"]) == ("corrected", 0.75)
        assert claims["imported.md"]["approved"]
        history = scout.get(f"/claims/{claims['refunds']['id']}/history").json()["items"]
        assert ("corrected", "mina", "It was out of date") in [
            (e["action"], e["actor"], e["basis"]) for e in history
        ]
        assert scout.get("/policy?scope=support/acme").json()["required_approvals"] == 2
        assert (
            scout.post("/claims", json={"scope": "support", "statement": "Lifts are slow."}).status_code
            == 201
        )
    with httpx.Client(base_url=installation.url, timeout=60) as browser:
        form = {
            "name": "mina",
            "password": PASSWORD,
            "csrfmiddlewaretoken": browser.get("/login").cookies["csrftoken"],
        }
        assert browser.post("/login", data=form).status_code == 302
    assert "events verify" in installation.run("verify").stdout
