import re
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from django.core.management import CommandError

from governance.models import Claim
from governance.rules.states import Lane, State
from kbportal.demo import seeding


def test_the_demo_fills_every_queue_state_and_chart_and_leaves_real_data_alone(installation):
    printed = installation.serve("--demo")
    folder = Path(re.search(r"data in (.+)\)", printed)[1])
    with closing(sqlite3.connect(folder / "kbportal.sqlite3")) as database:
        states, lanes = zip(
            *database.execute("SELECT settled_state, lane FROM governance_claim"), strict=True
        )
        ruled = database.execute(
            "SELECT closed_as, replaces_id > 0, duplicate_group > 0 FROM governance_claim"
        )
        closings, replacements, grouped = zip(*ruled, strict=True)
    assert (
        {"duplicate", "merged", "conflict"} <= set(closings) and any(replacements) and grouped.count(1) == 3
    )
    assert (set(states), set(lanes)) == (set(State), {None, *Lane})

    with httpx.Client(base_url=installation.url, follow_redirects=True, timeout=60) as browser:
        link = re.search(r"\S+/welcome/\S+", printed)[0]
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(link).text)[1]
        assert "need you" in browser.post(link, data={"csrfmiddlewaretoken": token}).text
        queue = browser.get("/s/support/queue").text
        items = re.findall(r'data-row="(\w+)"', queue)
        cards = "".join(
            browser.get(f"/s/support/queue?item={item}", headers={"HX-Target": "detail"}).text
            for item in items
        )
        assert all(
            ruling in cards for ruling in ("Replace it", "Update the article", "Same as", ">Conflicts<")
        )
        assert "3 agents say this" in queue
        assert "Add an agent" in browser.get("/s/support/people").text
        assert "The chain verifies" in browser.get("/s/support/history").text
        assert "pricing-model.md changed" in browser.get("/s/support/stale").text
        insights = browser.get("/s/support/insights").text
        assert insights.count('role="img"') == 2 and "placeholder" not in insights
        assert "Reported" in browser.get("/s/support/answers").text
        assert "Write the article" in browser.get("/s/support/answers/gaps").text
    with installation.client(re.search(r"kbp_\S+", printed)[0]) as agent:
        answer = agent.post(
            "/resolve?scope=support", json={"body": "Can I get a refund on my yearly subscription?"}
        )
        assert 'article_id: "refunds"' in answer.text

    installation.stop()
    assert not folder.exists() and not installation.folder.exists()


def test_an_abbreviated_flag_cannot_bring_the_demo_into_a_real_folder(installation):
    done = installation.run("serve", "--dem", "--port", "0", check=False)
    assert done.returncode == 1 and "temporary folder of its own" in done.stderr
    assert not (installation.folder / "kbportal.sqlite3").exists()


def test_seeding_refuses_a_folder_that_is_not_the_demos(db):
    with pytest.raises(CommandError, match="folder of its own"):
        seeding.seed()


def test_seeding_refuses_a_database_that_holds_anything(team, monkeypatch):
    monkeypatch.setattr(seeding, "check_folder", lambda: None)
    with pytest.raises(CommandError, match="holds data"):
        seeding.seed()
    assert not Claim.objects.exists()
