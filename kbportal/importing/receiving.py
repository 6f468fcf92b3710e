"""Takes an upload. It is read and screened at once, so that only its articles wait for a worker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import orjson
from pydantic import TypeAdapter

from governance.actions import uploads
from governance.errors import Invalid, SecretDetected, TooLarge
from governance.models import Upload
from governance.rules.access import Caller
from governance.rules.fields import SECRET_HELP
from governance.rules.screening import find_secret
from kbportal.importing import archives, markdown
from kbportal.importing.items import Item, Problem, Row, Skipped
from kbportal.importing.reading import Items, read_tree, read_upload
from kbportal.importing.trees import MemoryTree

MAX_ITEMS = 100_000
_KINDS: dict[str, TypeAdapter[Any]] = {kind.__name__: TypeAdapter(kind) for kind in (Row, Skipped, Problem)}


def receive(files: Sequence[tuple[str, bytes]], options: uploads.Options, *, by: Caller) -> Upload:
    uploads.check(files, options, by=by)
    lines = []
    for item in map(_screened, _items(files, options.url_prefix)):
        lines.append(orjson.dumps([type(item).__name__, item], option=orjson.OPT_APPEND_NEWLINE))
        if len(lines) > MAX_ITEMS:
            advice = "Split it, or use the command kbportal import"
            raise TooLarge.about("files", f"An upload holds at most {MAX_ITEMS:,} articles. {advice}")
    name = files[0][0] if len(files) == 1 else f"{len(files)} files"
    return uploads.submit(name, b"".join(lines), len(lines), options, by=by)


def stored_items(content: bytes) -> Iterable[Item]:
    def read() -> Iterator[Item]:
        for kind, values in map(orjson.loads, content.splitlines()):
            yield _KINDS[kind].validate_python(values)

    return Items(read)


def _items(files: Sequence[tuple[str, bytes]], url_prefix: str) -> Iterable[Item]:
    if not any(archives.is_archive(content) and _may_be_packed(name) for name, content in files):
        return (item for name, content in files for item in read_upload(name, content, url_prefix))
    if len(files) > 1:
        raise Invalid.about("files", "Upload an archive by itself")
    unpacked = archives.unpack(files[0][1])
    if "[Content_Types].xml" in unpacked:
        raise Invalid.about("files", "This is a workbook or a Word document. Save it as CSV or Markdown")
    tree = MemoryTree(unpacked)
    shown = [entry for entry in tree.entries if isinstance(entry, str)]
    if len(shown) == 1 and not shown[0].lower().endswith(markdown.SUFFIXES):
        return read_upload(shown[0], unpacked[shown[0]], url_prefix)
    return read_tree(tree, url_prefix)


def _may_be_packed(name: str) -> bool:
    """A workbook or a Word document is a zip too."""
    return not name.lower().endswith((".xlsx", ".docx", ".ods", ".odt"))


def _screened(item: Item) -> Item:
    if find_secret(item.place):
        raise SecretDetected.about("files", "A file's name holds a credential. Nothing was stored")
    if isinstance(item, Skipped):
        return replace(item, keys=tuple(key for key in item.keys if not find_secret(key)))
    if isinstance(item, Row):
        # It may be in front matter that is not used, which is no reason to refuse the page.
        item = replace(item, former_text="") if find_secret(item.former_text) else item
        own = {"id": item.key, "title": [item.title, item.question, item.implied_title], "text": item.text}
        values = {**own, "url": item.url, **item.fields}
    else:
        values = {"id": item.key, "file": item.cause}
    for field, value in values.items():
        if kind := _secret_in(value):
            cause = f"{field}: {SECRET_HELP.format(kind=kind)}"
            is_known = item.key is not None and not find_secret(item.key)
            return Problem(
                item.place, cause, item.key if is_known else None, item.other_keys if is_known else ()
            )
    return item


def _secret_in(value: object) -> str | None:
    if isinstance(value, str):
        return find_secret(value) if value else None
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, map(_secret_in, parts)), None)
