import csv
import io

import pytest

from kbportal.importing.items import Problem, Row, Skipped

HEADER = ["id", "title", "text", "topics"]
ROWS = [["007", "Café; 'tea'", 'Say "no",\r\nthen\tstop; ok ', "a, b"], ["b", "", "=1+1", ""]]
ARTICLES = [("007", "Café; 'tea'", ROWS[0][2], {"topics": ["a", "b"]}), ("b", "", "=1+1", {})]


def table(rows, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(rows)
    return saved.getvalue()


SAVED = {
    "clean": table([HEADER, *ROWS]),
    "semicolons": table([HEADER, *ROWS], delimiter=";"),
    "tabs": table([HEADER, *ROWS], delimiter="\t"),
    "all quoted": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "byte order mark": table([HEADER, *ROWS]).encode("utf-8-sig"),
    "UTF-16": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "sep line": "sep=;\r\n" + table([HEADER, *ROWS], delimiter=";"),
    "title above": 'Help text, by id; "May\n\n' + table([HEADER, *ROWS]),
    "other case and spaces": table([["ID", " Title", "TEXT ", "Topics"], *ROWS]),
    "empty rows": table([[], HEADER, ["", "", "", ""], ROWS[0], [], [" "], ROWS[1], []]),
    "header again": table([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "trailing separators": table([[*row, "", ""] for row in [HEADER, *ROWS]]),
    "unnamed first column": table([["", *HEADER], *[["1", *row] for row in ROWS]]),
    "unknown column": table([[*HEADER, "Mina's notes, misc"], *[[*row, "x"] for row in ROWS]], delimiter=";"),
    "name on two lines": table([[*HEADER, "Owner's\nnotes"], *[[*row, "x"] for row in ROWS]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    assert [(row.key, row.title, row.text, row.fields) for row in read("a.csv", SAVED[way])] == ARTICLES


def test_spaces_after_the_separators_are_not_part_of_the_cells(read):
    [row] = read("a.csv", 'id, title, text\na, Refunds, "Five days, at most"\n')
    assert (row.title, row.text) == ("Refunds", "Five days, at most")


def test_a_place_is_the_line_where_its_row_starts(read):
    assert [row.place for row in read("a.csv", SAVED["title above"])] == ["a.csv:4", "a.csv:6"]


@pytest.mark.parametrize(
    ("row", "cause", "key"),
    [
        (b"a,Title,Five days, at most", "3 columns and this row has 4", None),
        (b"a,Text", "3 columns and this row has 2", None),
        (b",Title,Text", "no “id”", None),
        (b"a,Title,", "no “text”", "a"),
        (b"a,Title,Caf\xe9", "UTF-8", "a"),
        (b"a,Title,x\0y", "NUL", "a"),
        (b"a,Title," + b"x" * (512 * 1024 + 1), "512 KiB", "a"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_row_is_reported_and_the_rest_are_read(read, row, cause, key):
    problem, after = read("a.csv", b"id,title,text\n" + row + b"\nb,Title,Text\n")
    assert (type(problem), problem.place, problem.key) == (Problem, "a.csv:2", key)
    assert cause in problem.cause
    assert (type(after), after.key) == (Row, "b")


@pytest.mark.parametrize("cell", ['"never closed', '"say "no" twice', '"' + "x\n" * 3_000_000], ids=len)
def test_reading_stops_at_a_broken_quote_rather_than_take_text_for_rows(read, cell):
    first, problem = read("a.csv", f"id,text\na,Text\nb,{cell}\nc,Text\n")
    assert (first.key, problem.place, problem.key) == ("a", "a.csv:3", None)
    assert "rest of the file was not read" in problem.cause


def test_a_cell_can_hold_the_longest_article(read):
    text = 'A "b",\r\n' * (64 * 1024)
    assert read("a.csv", table([["id", "text"], ["a", text]]))[0].text == text


@pytest.mark.parametrize("content", ["name,body\na,b\n", "a,Hours,Nine\n", ',"' * 100_000], ids=len)
def test_a_table_without_a_header_says_which_columns_it_needs(read, content):
    [problem] = read("a.csv", content)
    assert problem.key is None
    assert "“id” and “text”" in problem.cause


def test_two_columns_of_one_name_that_disagree_are_not_chosen_between(read):
    [problem] = read("a.csv", "id,text,Text\na,One,Two\n")
    assert "“text” is given twice" in problem.cause


@pytest.mark.parametrize("content", ["", "\r\n" * 100, "id,title,text\r\n"], ids=len)
def test_a_table_with_no_rows_is_skipped(read, content):
    assert read("a.csv", content) == [Skipped("a.csv:1", "It is empty.")]


@pytest.mark.parametrize("names", ["question,answer", "Questions;Answers", "title,body", "Title\tContent"])
def test_a_table_of_questions_has_ids_that_follow_from_its_questions(read, names):
    [separator] = set(names) & set(",;\t")
    rows = [f"Is there a {kit} kit?{separator}Yes" for kit in ("C", "C++")]
    first, second = read("a.csv", "\n".join([names, *rows]))
    assert (first.title or first.question, first.text) == ("Is there a C kit?", "Yes")
    assert first.key != second.key and first.key.startswith("is-there-a-c-kit")
    moved = read("b.csv", "\n".join([names, rows[1].upper(), rows[0]]))
    assert [row.key for row in moved] == [second.key, first.key]


def test_text_is_preferred_to_its_other_names_and_a_draft_row_is_skipped(read):
    row, draft = read("a.csv", "id,body,text,state\n1,Old,New,published\n2,Old,New,draft\n")
    assert (row.text, draft.keys) == ("New", ("2",))


def test_a_title_in_another_encoding_is_refused_rather_than_left_unused(read):
    [problem] = read("a.csv", b"id,title,body\na,Caf\xe9,Text\n")
    assert "UTF-8" in problem.cause
