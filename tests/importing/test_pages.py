"""What becomes of pages that were written for a site."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.actions import jobs, upgrades
from governance.models import Claim, Space
from governance.queries.verification import faults
from governance.rules.screening.hidden_comments import comments
from governance.rules.states import Lane
from retrieval.index import indexing
from tests.cast import ok
from tests.importing.docs_folder import live, newest
from tests.jobs import run_jobs

REFUND = "Refunds reach the original card within five working days."
ASKED = "How long until a refund reaches my card?"


@pytest.mark.parametrize("mark", [{"draft": True}, {"published": False}, {"expiryDate": "2020-01-01"}])
def test_a_page_that_is_taken_down_is_retired_by_any_import_and_can_come_back(team, docs, mark):
    docs.write("a.md", REFUND)
    docs.sync()
    team.mina.correct(newest("a.md"), title="Refunds")
    docs.write("a.md", REFUND, **mark)
    assert (docs.results(sync=False, approver=None)["a.md"], list(live())) == ("retired", ["hours.md"])
    assert docs.results()["a.md"] == "skipped"
    docs.write("a.md", REFUND)
    assert docs.results()["a.md"] == "waiting"


def test_a_draft_of_a_pages_next_version_leaves_the_page_live(docs):
    docs.write("a.md", REFUND, id="refunds")
    docs.write("_drafts/a.md", "Refunds take a day.", id="refunds")
    docs.sync()
    assert (docs.results()["_drafts/a.md"], live()["refunds"]) == ("skipped", REFUND)


@pytest.mark.parametrize("hidden", ["_drafts/help/a.md", "help/_drafts/a.md", "_drafts/other.md"])
def test_a_page_that_is_moved_to_the_drafts_is_retired_without_a_sync(docs, hidden):
    docs.write("help/a.md", REFUND)
    docs.sync()
    docs.remove("help/a.md")
    docs.write(hidden, REFUND)
    docs.sync(sync=False, approver=None)
    assert ("help/a.md" in live()) == ("other" in hidden)


@pytest.mark.parametrize("page", [REFUND, f"---\nnever closed\n{REFUND}"])
def test_a_draft_of_the_same_name_leaves_a_page_live_even_if_that_cannot_be_read(docs, page):
    docs.write("a.md", REFUND)
    docs.sync()
    docs.write("a.md", page)
    docs.write("_drafts/a.md", "Refunds take a day.")
    assert (docs.results()["_drafts/a.md"], live()["a.md"]) == ("skipped", REFUND)


def test_a_mark_that_hides_a_page_in_some_tools_makes_it_wait(docs):
    marks = [{"visible": False}, {"isPublic": False}, {"hide": True}, {"status": "Needs review"}]
    for number, mark in enumerate([*marks, {"hide": ["toc"]}, {"status": "new"}]):
        docs.write(f"{number}.md", f"Shelf {number} is full.", **mark)
    results = docs.results()
    assert [results[f"{number}.md"] for number in range(6)] == ["waiting"] * 4 + ["approved"] * 2


@pytest.mark.parametrize("is_added_later", [False, True])
def test_a_page_is_not_quoted_past_its_expiry_date_with_no_import_or_worker(
    team, docs, later, is_added_later
):
    if is_added_later:
        docs.write("a.md", REFUND)
        docs.sync()
    docs.write("a.md", REFUND, expiryDate=(timezone.now() + timedelta(days=2)).isoformat())
    docs.sync()
    team.mina.correct(newest("a.md"), title="Refunds")
    indexing.index_all()
    assert (team.reader.resolve(ASKED).status_code, len(team.reader.briefed(ASKED))) == (200, 1)
    later(days=3)
    assert (team.reader.resolve(ASKED).status_code, team.reader.briefed(ASKED)) == (204, [])
    run_jobs("expiry")
    assert (list(live()), list(faults(Space.objects.get(name="support").id))) == (["hours.md"], [])


@pytest.mark.parametrize(
    "comment",
    [
        *("%% staff only %%", "%%\nstaff\n\nonly\n%%", "<!-- staff only -->", "{/* staff only */}"),
        *("{% comment %}staff only{% endcomment %}", "[//]: # (staff only)", "{::comment}staff only{:/}"),
    ],
)
def test_a_page_with_a_hidden_comment_waits_with_the_comment_marked(docs, comment):
    text = f"{REFUND} `%%`\n{comment}\nAsk us."
    docs.write("a.md", text)
    assert "comment" in docs.sync()["a.md"].remark
    claim = Claim.objects.get(key="a.md")
    assert (claim.pending, claim.statement) == (True, text)
    assert [text[mark["start"] : mark["end"]] for mark in claim.marks] == [comment]


def upgrade():
    jobs.queue(upgrades.JOB, Space.objects.get(name="support").id)
    run_jobs(upgrades.JOB)


@pytest.fixture
def unmarked(team, docs):
    """A live article with a hidden comment, that version 0.1.0 approved, after the upgrade."""
    docs.write("a.md", f"{REFUND}\n<!-- staff only -->")
    docs.sync(include_flagged=True)
    Claim.objects.update(marks=[])
    upgrade()
    assert team.reader.resolve(ASKED)["KB-Abstained"] == "internal"
    return newest("a.md")


@pytest.mark.parametrize("approver", [None, "ada"])
def test_a_live_article_with_an_unmarked_comment_is_withheld_until_a_reviewer_has_seen_it(
    team, docs, unmarked, approver
):
    for _ in range(2):
        assert "comment" in docs.sync(approver=approver)["a.md"].remark
        assert team.reader.resolve(ASKED)["KB-Abstained"] == "internal"
    claim = team.row(unmarked)
    assert claim.lane == Lane.PUBLICATION
    assert [claim.statement[mark["start"] : mark["end"]] for mark in claim.marks] == ["<!-- staff only -->"]
    team.mina.review(unmarked, "publish")
    upgrade()
    assert (docs.sync()["a.md"].remark, team.reader.resolve(ASKED).status_code) == ("", 200)
    assert not list(faults(claim.space_id))


def test_an_unmarked_comment_is_withheld_while_the_revision_without_it_waits(team, docs, unmarked):
    docs.write("a.md", REFUND)
    docs.sync(approver=None)
    assert team.reader.resolve(ASKED).status_code == 204
    team.mina.approve(newest("a.md"))
    assert team.reader.resolve(ASKED).text.endswith(REFUND)


def test_an_approver_who_includes_what_is_flagged_publishes_it_again(team, docs, unmarked):
    docs.sync(include_flagged=True)
    docs.sync()
    assert team.reader.resolve(ASKED).status_code == 200


@pytest.mark.parametrize(
    "text",
    [
        "```html\n<!-- your form -->\n```\n~~~mermaid\n%% a note\n~~~",
        "Write `<!-- note -->` or ``%% note %%``.",
        "<!--more--> <!-- truncate --> {/* prettier-ignore */} <!-- markdownlint-disable MD013 -->",
        "It prints 100%% at the end. {{% note %}}",
    ],
)
def test_code_and_orders_to_tools_are_no_hidden_comments(text):
    assert not list(comments(text))


@pytest.mark.parametrize("mark", [{"audience": "staff"}, {"scope": "global"}, {"visibility": "internal"}])
def test_a_page_that_may_be_for_few_waits_until_a_person_approves_it(team, docs, mark):
    docs.write("a.md", REFUND, **mark)
    [name] = mark
    assert docs.results(include_flagged=True)["a.md"] == "waiting"
    assert f"“{name}” may be meant to limit" in str(team.mina.read(newest("a.md"))["queued_because"])
    assert team.mina.browser().get("/s/support/queue").text.count('"badge">Held by its import') == 1
    team.mina.approve(newest("a.md"))
    assert docs.sync()["a.md"][1:] == ("unchanged", "")


def test_names_of_people_and_things_that_are_not_here_are_left_unused(docs):
    docs.write("a.md", REFUND, reviewer="jbloggs", episodes=[1, 2])
    line = docs.sync()["a.md"]
    assert (line.result, line.remark.count("was not used")) == ("approved", 2)


def test_a_page_is_found_by_the_title_that_it_is_given(team, docs):
    docs.write("Bicycle racks.md", "They are behind the building, under the roof.")
    docs.write("b.md", "", question="Can I bring my dog?", answer="Yes, on a lead.")
    docs.sync()
    indexing.index_all()
    assert 'title: "Bicycle racks"' in team.reader.resolve("Where are the bicycle racks?").text
    assert team.reader.resolve("Can I bring my dog?").text.endswith("Yes, on a lead.")


def test_a_pages_age_counts_from_its_last_change_and_no_later_one_reconfirms_it(team, docs):
    docs.write("a.md", REFUND, lastmod="2019-03-01")
    docs.write("b.md", "Tea is free.", date="2019-03-01")
    assert "“date” was not used" in docs.sync()["b.md"].remark
    docs.write("a.md", REFUND, lastmod="2020-03-01")
    docs.sync()
    claim = team.reader.read(newest("a.md"))
    assert (claim["state"], claim["last_reviewed"][:10]) == ("stale", "2019-03-01")


def test_an_article_past_its_freshness_is_briefed_as_stale_from_its_own_date(team, docs):
    docs.write("a.md", REFUND, last_reviewed="2020-01-15", freshness="30 days")
    docs.sync()
    indexing.index_all()
    [item] = ok(team.scout.post("/briefings", {"scope": "support", "task": ASKED}))["items"][:1]
    assert (item["state"], item["verify_first"], item["last_confirmed"][:4]) == ("stale", True, "2020")
