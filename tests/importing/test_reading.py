import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbportal.importing.items import Problem, Row, Skipped
from kbportal.importing.reading import read_path, read_upload


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")


def outline(path):
    return [(type(item), item.place, getattr(item, "key", None)) for item in read_path(path)]


def test_a_folder_gives_its_markdown_keyed_by_path_and_lists_whatever_it_leaves_out(folder):
    names = ["b.md", "a.MD", "eu/cafe\u0301.markdown", ".git/x.md", "._b.md", "logo.png", "table.csv"]
    save(folder, dict.fromkeys(names, "Text"))
    assert outline(folder) == [
        (Skipped, "._b.md:1", None),
        (Row, "a.MD:1", "a.MD"),
        (Row, "b.md:1", "b.md"),
        (Skipped, "logo.png:1", None),
        (Skipped, "table.csv:1", None),
        (Skipped, ".git:1", None),
        (Row, "eu/café.markdown:1", "eu/café.markdown"),
    ]


def test_a_file_reads_the_same_from_its_path_as_uploaded(folder):
    save(folder, {"a.tsv": "id\ttext\na\tText\n"})
    expected = [Row("a.tsv:2", "a.tsv", "a", "", "Text", None, {})]
    assert list(read_path(folder / "a.tsv")) == expected
    assert list(read_upload("C:\\Users\\mina\\a.tsv", (folder / "a.tsv").read_bytes())) == expected


def test_links_are_followed_only_to_files_inside_the_folder(folder):
    save(folder.parent, {"private/secret.md": "Private", "docs/a.md": "Text"})
    (folder / "b.md").symlink_to("a.md")
    (folder / "c.md").symlink_to("../private/secret.md")
    (folder / "loop").symlink_to(".")
    (folder / "out").symlink_to("../private")
    assert [(kind, place) for kind, place, _ in outline(folder)] == [
        (Row, "a.md:1"),
        (Row, "b.md:1"),
        (Skipped, "c.md:1"),
        (Skipped, "loop:1"),
        (Skipped, "out:1"),
    ]


def test_a_file_that_cannot_be_read_is_a_problem_that_could_be_any_key(folder):
    save(folder, {"a.md": "---\nid: x\nText"})
    (folder / "b.md").symlink_to("missing.md")
    (folder / "c.md").symlink_to("c.md")
    os.mkfifo(folder / "d.md")
    assert outline(folder) == [(Problem, f"{name}.md:1", None) for name in "abcd"]


def test_a_folder_that_cannot_be_listed_is_not_taken_for_an_empty_one(folder, monkeypatch):
    save(folder, {"eu/a.md": "Text"})
    scandir = os.scandir

    # File modes do not bind root, which is who runs the tests in a container.
    def denied_in_eu(path):
        if os.fspath(path).endswith("eu"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denied_in_eu)
    assert outline(folder) == [(Problem, "eu:1", None)]


def test_a_missing_path_is_not_taken_for_an_empty_source(folder):
    assert outline(folder / "typo") == [(Problem, "typo:1", None)]


def test_another_kind_of_file_is_told_the_kinds_that_are_read(read):
    [problem] = read("articles.xlsx", b"PK")
    assert "CSV" in problem.cause


STARTS = [
    b"",
    b"---\n",
    b"---\nfreshness: ",
    b"id,text,topics,last_reviewed,freshness\na,b,",
    b'{"id":"a","text":',
]
PIECES = [
    b"\n---\nText",
    b"\xff\xfe",
    b"\xe9",
    b"01/02/2024",
    b"1e999",
    *(bytes([b]) for b in b'\0\r\n,;"[]{}:*&!? 1a'),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_bytes_give_items_that_can_be_stored(start, pieces):
    for name in ("a.md", "a.csv", "a.jsonl"):
        items = list(read_upload(name, start + b"".join(pieces)))
        assert items
        for item in items:
            words = item.key + item.title + item.text if isinstance(item, Row) else getattr(item, "cause", "")
            assert b"\0" not in words.encode()


def test_an_archive_on_disk_is_to_be_unpacked_first(folder):
    (folder / "docs.tar.gz").write_bytes(b"\x1f\x8b")
    [problem] = read_path(folder / "docs.tar.gz")
    assert "Unpack it" in problem.cause
