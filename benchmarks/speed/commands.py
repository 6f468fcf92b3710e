"""Every command that ends by itself, with no server running. `upkeep.rebuild` times `reindex`."""

import json
from pathlib import Path

from benchmarks.speed.answers import examples_of
from benchmarks.speed.corpus import write_articles
from benchmarks.speed.stand import SPACE, Stand

TAUGHT = 50


def seconds(stand: Stand, stored: Path, texts: list[str]) -> dict[str, float]:
    folder = stand.folder.parent
    one = write_articles(folder / "one.jsonl", texts[:1], "one")
    examples = folder / "examples.jsonl"
    examples.write_text("\n".join(map(json.dumps, examples_of(texts[:TAUGHT]))))
    commands: dict[str, tuple[object, ...]] = {
        "space add": ("space", "add", "another"),
        "person add": ("person", "add", "mina", "--space", SPACE, "--role", "reviewer"),
        "agent add": ("agent", "add", "scout", "--space", SPACE),
        "token": ("token", "scout"),
        "token --only --space": ("token", "scout", "--only", "resolve", "--space", SPACE),
        "logins": ("logins",),
        f"teach, {TAUGHT} examples": ("teach", examples, "--scope", SPACE, "--as", "ada"),
        "import, one article": ("import", one, "--scope", SPACE),
        "import --sync --dry-run, all unchanged": ("import", stored, "--scope", SPACE, "--sync", "--dry-run"),
        "export, JSON Lines": ("export", folder / "export.jsonl", "--scope", SPACE),
        "export, Markdown": ("export", folder / "export", "--scope", SPACE),
        "verify": ("verify",),
        "backup": ("backup", folder / "backup"),
    }
    taken = {name: stand.seconds(*arguments) for name, arguments in commands.items()}
    taken["restore --no-wait"] = Stand(folder / "restored").seconds("restore", folder / "backup", "--no-wait")
    return taken
