import pytest

from kbportal.importing.items import Problem, Row

GOOD = b'{"id": "b", "text": "Text"}\n'


def test_each_line_is_an_article(read):
    saved = '\ufeff{"ID": 7, "_id": "x", "Text": " a\u2028b\\r\\n", "title": null}\r\n\r\n'
    saved += '\ufeff{"id": "b", "text": "c"}'
    assert read("a.jsonl", saved) == [
        Row("a.jsonl:1", "a.jsonl", "7", "", " a\u2028b\r\n", None, {}),
        Row("a.jsonl:3", "a.jsonl", "b", "", "c", None, {}),
    ]


@pytest.mark.parametrize(
    ("line", "cause", "key"),
    [
        (b'{"id": "a", "text": "cut', "Not valid JSON", None),
        (b'[{"id": "a", "text": "Text"}]', "one JSON object", None),
        (b"[" * 100_000, "Not valid JSON", None),
        (b'{"id": "a", "text": "\\ud800"}', "surrogate", None),
        (b'{"id": "a", "text": "Caf\xe9"}', "UTF-8", None),
        (b'{"id": 1.10, "text": "Text"}', "“id” must be text", None),
        (b'{"id": "a", "text": "\\u0000"}', "NUL", "a"),
        (b'{"id": "a", "words": "Text"}', "no “text”", "a"),
        (b'{"id": "a", "text": true}', "“text” must be text", "a"),
        (b'{"id": "a", "text": "Text", "topics": [["a"]]}', "“topics” must be text", "a"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_line_is_reported_and_the_rest_are_read(read, line, cause, key):
    problem, after = read("a.jsonl", line + b"\n" + GOOD)
    assert (type(problem), problem.place, problem.key) == (Problem, "a.jsonl:1", key)
    assert cause in problem.cause
    assert (type(after), after.key) == (Row, "b")


def test_an_endless_line_stops_the_reading(read):
    first, problem = read("a.jsonl", GOOD + b"x" * 5_000_000 + b"\n" + GOOD)
    assert (first.key, problem.place, problem.key) == ("b", "a.jsonl:2", None)
    assert "4 MiB" in problem.cause
