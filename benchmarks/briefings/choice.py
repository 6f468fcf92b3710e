"""How well briefings choose, through the real import and POST /briefings with its defaults."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.briefings.tasks import Task, off_topic, task_sets
from benchmarks.speed.stand import Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.tables import table

HEADS = ("Named is first", "Off-topic gets any", "On-topic has it", "In Markdown", "Buried in a ticket")
_SECTION = re.compile(r"^## ([0-9a-f]{12}) .*\n(~{3,})\n((?s:.*?))\n\2\n", re.MULTILINE)


def report(data: Path, scratch: Path) -> None:
    stand, sets = Stand(scratch / "briefings").set_up(), task_sets(data)
    for each in sets:
        stand.add_space(each.name)
        stand.load(each.source, each.name)
    rows = {}
    with stand.serving() as server:
        for each in sets:
            space = _Space(Stopwatch(stand, server), each.name)
            rows[each.name] = [
                _percent(each.naming, space.first_key),
                100 * fmean(bool(space.keys(task.text)) for task in off_topic()),
                _percent(each.on_topic, space.keys),
                _percent(each.on_topic, space.keys_in_markdown),
                _percent(each.buried, space.keys),
                median(space.sizes),
                100 * median(space.text_shares),
            ]
    rows["mean"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    heads = ["Set", *(f"{head}, %" for head in HEADS), "Markdown, characters", "Claim text in it, %"]
    table(heads, [[name, *map(float, row)] for name, row in rows.items()])


def _percent(tasks: Sequence[Task], keys_for: Callable[[str], Sequence[str]]) -> float:
    return 100 * fmean(not task.keys.isdisjoint(keys_for(task.text)) for task in tasks)


class _Space:
    def __init__(self, client: Stopwatch, name: str) -> None:
        self._client, self._name = client, name
        self._keys: dict[str, str] = {}
        self.sizes: list[int] = []
        self.text_shares: list[float] = []

    def keys(self, task: str) -> list[str]:
        reply = self._client.call("", "POST /briefings", {"scope": self._name, "task": task})
        return [item["key"] for item in reply["items"]]

    def first_key(self, task: str) -> list[str]:
        return self.keys(task)[:1]

    def keys_in_markdown(self, task: str) -> list[str]:
        body = {"scope": self._name, "task": task, "format": "markdown"}
        markdown = self._client.call("", "POST /briefings", body).decode()
        sections = _SECTION.findall(markdown)
        if sections:
            self.sizes.append(len(markdown))
            self.text_shares.append(sum(len(text) for _, _, text in sections) / len(markdown))
        for short_id in {short_id for short_id, _, _ in sections} - self._keys.keys():
            self._keys[short_id] = self._client.call("", f"GET /claims/{short_id}")["key"]
        return [self._keys[short_id] for short_id, _, _ in sections]
