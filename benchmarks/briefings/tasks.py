"""The tasks that briefings are measured on."""

import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.sets import Article, LabelledSet, resolver_sets

HERE = Path(__file__).parent
MOST_A_SET = 120
ALERT_TASKS = (
    "{} is firing",
    "I was paged for {} on the production cluster. What should I do?",
    'Investigate this alert: {{alertname="{}", severity="critical", namespace="shop"}}',
)
KEY_TASKS = ("Check whether {} is still right", "{}", "Follow the steps in `{}` and report back")
TITLE_TASKS = ('Summarise "{}" for a new colleague', "{}", "What do we have under “{}”?")
# What a ticket says around its one telling sentence.
CHATTER = (
    "Sorry for the long message, but I would rather give you the whole story than go back and forth.",
    "I wrote to you about something else in the spring, and your colleague was very kind.",
    "We have been away for most of the month, so I am only now catching up with everything.",
    "My manager asked me to copy her in, although she will probably not read this until Monday.",
    "I have tried to keep notes as I went along, but they are on paper and the handwriting is poor.",
    "There is no great hurry from my side, as long as somebody has a look at it this week.",
    "The rest of the team is at a conference, which leaves me to hold the fort on my own.",
    "Forgive me if this is the wrong address; it was the only one that I could find.",
    "I did ask around the office first, and everybody had a different opinion, as usual.",
    "It has been a strange few days here, what with the builders upstairs and the heating off.",
    "If it is easier to talk it through, I am free most afternoons after the school run.",
    "Anyway, thank you for bearing with me, and for whatever you are able to suggest.",
)


class Task(NamedTuple):
    text: str
    keys: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TaskSet:
    name: str
    source: Path
    naming: list[Task]
    on_topic: list[Task]

    @property
    def buried(self) -> list[Task]:
        """On-topic tasks, each past the first 800 characters of a ticket."""
        chance, tasks = random.Random(0), []
        for task in self.on_topic[:40]:
            sentences = chance.sample(CHATTER, len(CHATTER))
            sentences.insert(
                chance.randint(10, 12), task.text if task.text.endswith(("?", ".")) else f"{task.text}."
            )
            tasks.append(Task(" ".join(sentences), task.keys))
        return tasks


def off_topic() -> list[Task]:
    return [Task(line) for line in _lines("off_topic.txt")]


def task_sets(data: Path) -> list[TaskSet]:
    return [_runbooks(data / "runbooks"), *(_labelled(data, each) for each in resolver_sets(data))]


def _runbooks(folder: Path) -> TaskSet:
    keys = {
        path.stem: frozenset([path.relative_to(folder).as_posix()]) for path in sorted(folder.rglob("*.md"))
    }
    alerts = [name for name in keys if re.search("[A-Z]", name)]
    naming = [
        Task(ALERT_TASKS[n % len(ALERT_TASKS)].format(name), keys[name]) for n, name in enumerate(alerts)
    ]
    described = (line.split("\t") for line in _lines("runbook_tasks.tsv"))
    return TaskSet("runbooks", folder, naming, [Task(text, keys[name]) for name, text in described])


def _labelled(data: Path, labelled: LabelledSet) -> TaskSet:
    def naming(n: int, article: Article) -> Task:
        if n % 2 and article.title:
            namesakes = frozenset(each.id for each in labelled.articles if each.title == article.title)
            return Task(TITLE_TASKS[n % len(TITLE_TASKS)].format(article.title), namesakes)
        return Task(KEY_TASKS[n % len(KEY_TASKS)].format(article.id), frozenset([article.id]))

    sample = random.Random(0).sample(labelled.articles, min(MOST_A_SET, len(labelled.articles)))
    return TaskSet(
        labelled.name,
        data / "resolver" / labelled.name / "articles.jsonl",
        [naming(n, article) for n, article in enumerate(sample)],
        [Task(f"{r.label} {r.body}".strip(), r.answers) for r in labelled.requests if r.answers],
    )


def _lines(name: str) -> list[str]:
    return (HERE / name).read_text(encoding="utf-8").splitlines()
