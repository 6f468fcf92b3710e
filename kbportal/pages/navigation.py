"""The sidebar: which screens a person is offered, and how much waits on each."""

from typing import NamedTuple

from django.urls import reverse

from governance.queries import workload
from governance.rules.access import Caller, Membership, Role

SCREENS: dict[str, list[tuple[str, str, str, Role]]] = {
    "": [
        ("today", "Today", "today", "reviewer"),
        ("queue", "Review queue", "queue", "reviewer"),
        ("disputes", "Disputes", "scales", "reviewer"),
        ("stale", "Stale", "clock", "reviewer"),
        ("answers", "Answers", "help", "reviewer"),
    ],
    "Explore": [
        ("knowledge", "Knowledge", "book", "reader"),
        ("playground", "Playground", "play", "reader"),
        ("insights", "Insights", "chart", "reviewer"),
        ("history", "History", "history", "reviewer"),
    ],
    "Govern": [
        ("policy", "Policy", "sliders", "reader"),
        ("people", "People and agents", "people", "reviewer"),
        ("imports", "Import and export", "upload", "admin"),
    ],
}


class Link(NamedTuple):
    name: str
    label: str
    icon: str
    url: str
    waiting: int | None


class Group(NamedTuple):
    heading: str
    links: list[Link]


def groups(caller: Caller, space: Membership) -> list[Group]:
    counts = workload.counts(caller, space.space)._asdict() if space.at_least("reviewer") else {}
    offered = [
        Group(
            heading,
            [
                Link(name, label, icon, reverse(name, args=[space.space]), counts.get(name))
                for name, label, icon, role in screens
                if space.at_least(role)
            ],
        )
        for heading, screens in SCREENS.items()
    ]
    return [group for group in offered if group.links]
