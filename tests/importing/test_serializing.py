from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.rules.content import Lesson
from kbportal.importing.reading import read_path, read_upload
from kbportal.importing.serializing import file_name, json_line, markdown_file

AWKWARD = [
    "\n---\n",
    "\r\n",
    "\r",
    ": ",
    '"',
    "'",
    "#",
    "null",
    "~",
    "007",
    "*a",
    "!",
    ",",
    "[",
    "\x85",
    "\u2028",
    "\ufeff",
]
pieces = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4)
prose = st.lists(pieces, min_size=1, max_size=5).map("".join).filter(str.strip)
trimmed = prose.map(str.strip)
moments = st.datetimes(timezones=st.just(UTC))
fields = st.fixed_dictionaries(
    {},
    optional={
        "topics": st.lists(trimmed, min_size=1, max_size=3),
        "refs": st.lists(trimmed, min_size=1, max_size=3),
        "subject": prose,
        "limitations": prose,
        "observed_at": moments,
        "freshness": st.fixed_dictionaries({"mode": st.just("time"), "days": st.integers(1, 3650)}),
        "lesson": st.fixed_dictionaries(dict.fromkeys(Lesson.model_fields, prose)),
    },
)


@pytest.mark.parametrize(("name", "write"), [("a.md", markdown_file), ("a.jsonl", json_line)])
@settings(derandomize=True, database=None, deadline=None)
@given(article=st.tuples(trimmed, st.just("") | trimmed, prose, st.none() | moments, fields))
def test_what_is_written_is_read_back_the_same(name, write, article):
    [row] = read_upload(name, write(*article))
    assert (row.key, row.title, row.text, row.last_reviewed, row.fields) == article


def test_a_key_that_is_a_plain_path_keeps_it():
    assert file_name("guides/refunds.md") == "guides/refunds.md"


def test_every_key_gets_a_file_of_its_own_that_a_folder_import_finds(tmp_path):
    keys = [
        "a",
        "A",
        "a.md",
        "A.md",
        "a.md/b.md",
        "../up.md",
        "/etc/x.md",
        "C:\\x",
        ".git/x.md",
        "..",
        "nul.md",
    ]
    keys += ["a\nb", "𠀀" * 500, "é", "e\u0301"]
    for key in keys:
        path = tmp_path / file_name(key)
        assert path.resolve().is_relative_to(tmp_path.resolve())
        path.write_bytes(markdown_file(key, "", "Text", None, {}))
    assert len({file_name(key).casefold() for key in keys}) == len(keys)
    assert sorted(row.key for row in read_path(tmp_path)) == sorted(keys)
