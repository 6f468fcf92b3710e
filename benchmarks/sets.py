"""Loads the public benchmark data. Every loader takes the data folder."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Article:
    id: str
    title: str
    text: str


@dataclass(frozen=True)
class Request:
    label: str
    body: str
    answers: frozenset[str]
    """The articles marked as right. With none, the right reply is nothing."""


@dataclass(frozen=True)
class LabelledSet:
    name: str
    articles: list[Article]
    requests: list[Request]
    traffic: list[Request]
    """Other requests, to teach from. Most sets have none."""


def resolver_sets(data: Path) -> list[LabelledSet]:
    return [
        LabelledSet(
            path.parent.name,
            [Article(row["id"], row["title"], row["text"]) for row in _rows(path)],
            _requests(path.with_name("queries.jsonl")),
            _requests(traffic) if (traffic := path.with_name("traffic.jsonl")).exists() else [],
        )
        for path in sorted(data.glob("resolver/*/articles.jsonl"))
    ]


def _requests(path: Path) -> list[Request]:
    return [Request(row["label"], row["body"], frozenset(row["answers"])) for row in _rows(path)]


def sentences(data: Path) -> list[str]:
    with gzip.open(data / "sentences.txt.gz", "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]


def rival_pairs(data: Path) -> list[tuple[str, str]]:
    return [(row["a"], row["b"]) for row in _rows(data / "rival-pairs.jsonl")]


def _rows(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
