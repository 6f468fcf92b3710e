import re

import httpx
import pytest
from django.apps import apps

from tests.cast import ok, refused
from tests.governance.scenes import (
    DEPLOYS,
    LESSON,
    PARKING,
    REFUNDS,
    SOURCE,
    actions,
    listed,
    redact,
    resolved,
)

MARKER = "zqxjkvw"


def tables_holding(marker):
    return [model.__name__ for model in apps.get_models() if marker in str(list(model.objects.values()))]


def test_redaction_retires_and_blanks_a_claim_and_keeps_the_fact(team):
    claim = team.critic.endorse(team.approved(REFUNDS), "contradict")
    redact(team.ada, claim)
    seen = team.reader.read(claim)
    assert (seen["state"], seen["redacted"], seen["statement"], seen["provenance"]) == (
        "retired",
        True,
        "",
        None,
    )
    assert actions(team.reader, claim) == ["proposed", "approved", "contradicted", "redacted"]
    event = team.reader.history(claim)[-1]
    assert (event["actor"], event["basis"]) == ("ada", "It named a customer")
    assert (team.reader.briefed("refunds"), resolved(team.reader)) == ([], "no_match")
    refused(team.scout.post(f"/claims/{claim['id']}/comments", {"text": REFUNDS}), 409, "conflict")
    assert ok(team.scout.try_propose(REFUNDS), 200)["statement"] == ""


def test_redacting_a_hidden_claim_does_not_reveal_it(team):
    redact(team.ada, team.scout.propose(DEPLOYS))
    redact(team.ada, team.mina.review(team.scout.propose(PARKING), "reject", MARKER))
    assert (listed(team.reader), listed(team.mina, "proposed"), tables_holding(MARKER)) == ([], [], [])


@pytest.mark.parametrize("side", ["original", "correction"])
@pytest.mark.parametrize("live", [True, False])
def test_a_corrections_reason_goes_with_either_of_its_claims(team, side, live):
    original = team.approved(REFUNDS) if live else team.scout.propose(REFUNDS)
    correction = team.mina.correct(original, f"It concerns {MARKER}", statement=DEPLOYS)
    redact(team.ada, original if side == "original" else correction)
    assert tables_holding(MARKER) == []


def versions_of(team, *statements):
    versions = [team.approved(statements[0])]
    for statement in statements[1:]:
        versions.append(team.mina.correct(versions[-1], statement=statement))
    return versions


def redacted(team, versions):
    return [team.ada.read(version)["redacted"] for version in versions]


SECRET, REWORDED = f"Refunds take five days; quote {MARKER}.", f"Say {MARKER} to get money back."


@pytest.mark.parametrize(
    ("statements", "target", "expected"),
    [
        ((PARKING, REWORDED, SECRET), 2, [False, True, True]),
        # The live version put it right, and the first never had it.
        (("Refunds take five days.", REWORDED, SECRET, "Refunds take five days; quote us."), 2, [0, 1, 1, 0]),
        ((SECRET, f"{SECRET} Cards only."), 0, [True, True]),
        (("退款请联系王小明", "王小明负责退货"), 1, [True, True]),
    ],
)
def test_the_other_versions_that_hold_the_text_go_in_the_same_step(team, statements, target, expected):
    versions = versions_of(team, *statements)
    reply = redact(team.ada, versions[target])
    assert redacted(team, versions) == expected and tables_holding(MARKER) == []
    others = [(v["id"], gone) for v, gone in zip(versions, expected, strict=True) if v != versions[target]][
        ::-1
    ]
    assert reply["also_redacted"] == [digest for digest, gone in others if gone]
    assert reply["versions_kept"] == [digest for digest, gone in others if not gone]


def test_a_draft_goes_with_the_live_claim_but_does_not_take_a_clean_one_with_it(team):
    [clean], [tainted] = versions_of(team, "Refunds take five days."), versions_of(team, f"Vans {MARKER}.")
    redact(team.ada, team.scout.propose(SECRET, supersedes=clean["id"]))
    team.scout.propose(f"Lorries {MARKER}.", supersedes=tainted["id"])
    redact(team.ada, tainted)
    assert team.reader.read(clean)["state"] == "validated" and tables_holding(MARKER) == []


def test_the_admin_has_the_last_word_on_which_versions_go(team):
    versions = first, second, third, last = versions_of(team, PARKING, SECRET, REWORDED, f"Use {MARKER}.")
    for wrong in (
        {"keep": [team.approved(DEPLOYS)["id"]]},
        {"keep": [first["id"]], "also": [first["id"][:12]]},
    ):
        refused(
            team.ada.post(f"/claims/{last['id']}/redaction", {"reason": "Secret", **wrong}),
            422,
            "validation_error",
        )
    ada, page = team.ada.browser(), f"/claims/{last['id']}"
    offered = dict(re.findall(r'name="version" value="(\w+)"( checked)?', ada.get(page).text))
    assert offered == {third["id"]: " checked", second["id"]: " checked", first["id"]: ""}
    form = {"do": "redact", "claim": last["id"], "basis": "Secret", "listed": list(offered)}
    assert (
        "with 2 other versions"
        in ada.post(page, form | {"version": [first["id"], third["id"]]}, follow=True).text
    )
    assert redacted(team, versions) == [True, False, True, True]


@pytest.mark.parametrize(
    "secret", [MARKER, "Jo Bloggs", "555-0199", "jo@example.com", "hunter2", "opEnsesame", "王小明"]
)
def test_a_live_version_that_may_still_hold_the_secret_is_not_spared_unasked(team, secret):
    old, live = versions_of(team, f"For refunds, qoute {secret}.", f"For refunds, quote {secret}.")
    reply = team.ada.post(f"/claims/{old['id']}/redaction", {"reason": "Private"})
    refused(reply, 409, "conflict")
    assert live["id"] in reply.text and secret not in reply.json()["detail"]
    assert redacted(team, [old, live]) == [False, False]


@pytest.mark.parametrize("in_a_browser", [False, True])
@pytest.mark.parametrize("answer", ["keep", "also"])
def test_versions_that_are_in_doubt_follow_the_answer_about_the_live_one(team, answer, in_a_browser):
    versions = _, _, old, live = versions_of(team, PARKING, REWORDED, f"{SECRET} Tpyo.", SECRET)
    if in_a_browser:
        ada, page = team.ada.browser(), f"/claims/{old['id']}"
        drawn = ada.get(page).text
        assert f'name="live:{live["id"]}" value="{answer}" required>' in drawn
        listed = re.findall(r'name="listed" value="(\w+)"', drawn)
        form = {"do": "redact", "claim": old["id"], "basis": "Private", "listed": listed}
        ada.post(page, form | {f"live:{live['id']}": answer})
    else:
        ok(team.ada.post(f"/claims/{old['id']}/redaction", {"reason": "Private", answer: [live["id"]]}))
    assert redacted(team, versions) == [False, answer == "also", True, answer == "also"]


def test_a_reported_source_is_forgotten_with_the_last_claim_that_cites_it(team):
    first, second = (team.approved(text, refs=[SOURCE]) for text in (DEPLOYS, REFUNDS))
    team.critic.report_change(SOURCE)
    redact(team.ada, first)
    assert team.scout.endorse(second, "withdraw")["suspect"]
    redact(team.ada, second)
    assert tables_holding(SOURCE) == []


def test_a_redacted_marker_is_in_no_file_of_a_running_installation(installation):
    installation.serve()
    installation.run("space", "add", "ops")
    installation.run("person", "add", "ada", "--space", "ops", "--role", "admin")
    installation.run("agent", "add", "scout", "--space", "ops")
    ada, scout = (installation.client(installation.token(name)) for name in ("ada", "scout"))
    text, uri = f"The pump {MARKER} leaks", f"https://wiki.example.com/{MARKER}"

    def post(client, path, **body):
        return client.post(path, json=body).raise_for_status().json()

    def files_holding_it():
        files = [installation.log, *(path for path in installation.folder.rglob("*") if path.is_file())]
        return [path.name for path in files if MARKER.encode() in path.read_bytes().lower()]

    episode = post(scout, "/episodes", scope="ops", kind="outcome", content=text, refs=[uri])["id"]
    common = {
        **dict.fromkeys(("title", "subject", "future_use", "provenance", "limitations"), text),
        "scope": "ops",
        "topics": [MARKER, f"security/{MARKER}"],
        "refs": [uri],
        "episodes": [episode],
        "epistemic_status": "observed",
        "freshness": {"mode": "not_applicable", "rationale": text},
    }
    lesson = dict.fromkeys(LESSON, text)
    article = post(
        scout,
        "/claims",
        **common,
        statement=f"{text}. " * 500,
        key=text,
        audience="public",
        lesson=lesson,
        for_customers=True,
    )
    note = post(scout, "/claims", **common, statement=text, audience="session", session=text)
    path = f"/claims/{article['id']}"
    post(ada, f"{path}/comments", text=text)
    post(scout, f"{path}/comments", text=text)
    for verdict in ("defer", "approve", "reconfirm"):
        post(ada, f"{path}/reviews", verdict=verdict, basis=text)
    installation.wait_for_index()
    assert MARKER in scout.post("/resolve?scope=ops", json={"body": text}).text
    for verdict in ("corroborate", "contradict"):
        post(ada, f"{path}/endorsements", verdict=verdict, basis=text, method=text, refs=[uri])
    post(scout, f"{path}/retirement", reason=text)
    post(scout, "/invalidations", scope="ops", uri=uri)
    post(ada, f"/claims/{note['id']}/reviews", verdict="reject", basis=text)
    assert files_holding_it()

    for record in (f"/episodes/{episode}", f"/claims/{note['id']}", path):
        assert MARKER not in str(post(ada, f"{record}/redaction", reason="It named a customer"))
    # A worker may have taken the erasure a moment before the request could.
    installation.wait_for_index()
    assert files_holding_it() == []
    assert httpx.get(f"{installation.url}/healthz").status_code == 200
    assert "events verify" in installation.run("verify").stdout
