"""Tasks that name a claim, that are long, or that have nothing to do with the space."""

import pytest

RUNBOOKS = {
    "alerts/QueueBacklogHigh.md": ("Too much is waiting", "Add a consumer, then watch the depth fall."),
    "alerts/QueueBacklogGrowing.md": ("Queue backlog growing", "Like a high queue backlog, but predicted."),
    "rb-17": ("Draining a queue", "# QueueDrainStuck\n\nWhen the queue backlog is high, pause producers."),
    "printer": ("Printer faults", "Open the tray.\n\n" * 150 + "PRN_4410 means that the drum is worn."),
    "welcome": ("Getting started", "Collect your laptop from the front desk."),
}
CHATTER = "I hope that all is well with you and yours. We had a lovely weekend by the sea. " * 12


def keys(team, task, **fields):
    return [item["key"] for item in team.reader.brief(task, **fields)["items"]]


@pytest.mark.parametrize("padding", ["", CHATTER], ids=["short", "long"])
def test_a_task_that_names_a_claim_gets_it_first(team, stock, padding):
    stock(RUNBOOKS)
    tasks = {
        'We got {alertname="QueueBacklogHigh"} for the queue backlog': "alerts/QueueBacklogHigh.md",
        "QueueDrainStuck again": "rb-17",
        "Is rb-17 right about a growing queue backlog?": "rb-17",
        "Does “too much is waiting” cover a growing queue backlog?": "alerts/QueueBacklogHigh.md",
        "The queue backlog shows prn-4410": "printer",
    }
    assert {task: keys(team, padding + task)[0] for task in tasks} == tasks
    assert "PRN_4410" in team.reader.brief(f"{padding}PRN_4410")["items"][0]["statement"]


def test_a_name_finds_nothing_that_the_caller_is_not_served(team, stock):
    stock(RUNBOOKS, approved=False)
    stock(RUNBOOKS, scope="support/acme")
    assert keys(team, "QueueBacklogHigh rb-17 PRN_4410") == []


def test_a_short_title_that_turns_up_by_chance_is_no_name(team, stock):
    stock(RUNBOOKS)
    items = team.reader.brief("I am getting started on the growing queue backlog")["items"]
    assert items[0]["key"] != "welcome"


def test_a_long_task_is_searched_to_its_end(team, stock):
    stock(RUNBOOKS)
    assert "welcome" in keys(team, f"{CHATTER}Where do I collect my laptop? {CHATTER}")
    assert keys(team, CHATTER) == []


def test_a_task_that_only_brushes_a_larger_space_gets_nothing(team, stock):
    stock(
        RUNBOOKS | {f"shelf-{n}": ("", f"Shelf {n} holds the spare cables of floor {n}.") for n in range(200)}
    )
    assert keys(team, "spare cables")
    assert (
        keys(team, "Knit a cable pattern on a sleeve") == keys(team, "Sand and varnish the oak floor") == []
    )
