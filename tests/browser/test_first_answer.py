"""From an empty data folder to a first answer, with the real server in a process of its own."""

import re

from playwright.sync_api import expect

from tests.browser.steps import expect_open
from tests.cast import PASSWORD, REQUIRED

ARTICLE = "When the label printer jams, open the rear flap and pull the roll out backwards.\n\n- Never use scissors.\n"
QUESTION = {"body": "The label printer has jammed again, how do I clear it?"}


def approve(page, text):
    page.goto("/s/depot/queue")
    page.get_by_role("link", name=text).click()
    expect(page).to_have_url(re.compile("item="))
    expect_open(page, text)
    page.keyboard.press("a")
    page.get_by_role("link", name="Today").click()
    page.wait_for_url("**/s/depot/")


def test_what_is_approved_in_the_browser_is_what_agents_get(installation, open_window, tmp_path):
    folder = tmp_path / "articles"
    folder.mkdir()
    (folder / "printer.md").write_text(f"---\ntitle: Clearing a label printer jam\n---\n{ARTICLE}")
    (folder / "badges.md").write_text("---\ntitle: Visitor badges\n---\nReception hands them out.\n")

    link = re.search(r"/welcome/[\w-]+", installation.serve())[0]
    page = open_window(installation.url)
    page.goto(link)
    page.get_by_label("Your name").fill("mina")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("First space").fill("depot")
    page.get_by_role("button", name="Create and log in").click()
    expect(page.get_by_role("heading", name="Nothing has been proposed yet")).to_be_visible()

    installation.run("import", folder, "--scope", "depot")
    installation.run("agent", "add", "helper", "--space", "depot")
    agent = installation.client(installation.token("helper"))
    installation.wait_for_index()
    assert agent.post("/resolve?scope=depot", json=QUESTION).status_code == 204
    approve(page, "Clearing a label printer jam")
    answer = agent.post("/resolve?scope=depot", json=QUESTION).text
    assert answer.startswith('---\narticle_id: "printer.md"\n') and answer.endswith(f"\n---\n{ARTICLE}")
    assert (
        agent.post("/resolve?scope=depot", json={"body": "How do I feed a sourdough starter?"}).status_code
        == 204
    )

    def briefed():
        reply = agent.post("/briefings", json={"scope": "depot", "task": "When does the last van leave?"})
        return [item["id"] for item in reply.json()["items"]]

    fact = "The last van leaves at half past five."
    proposed = agent.post(
        "/claims", json={"scope": "depot", "statement": fact, **REQUIRED, "for_customers": True}
    ).json()
    assert proposed["id"] not in briefed()
    approve(page, fact)
    assert proposed["id"] in briefed()
