from datetime import UTC, datetime

import pytest

from kbportal.importing.items import Problem, Row, Skipped

FRONT_MATTER = "---\nid: 007\ntitle: Café refunds\nlast_reviewed: 2026-05-24\nweight: 20\n---\n"
BODY = "\n# Refunds  \n\n---\ndraft: true\n---\n\nFive days.\u2028\x0c"
DAY = datetime(2026, 5, 24, tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_front_matter_is_read_and_the_text_kept_as_saved(read, encoding, ending):
    saved = (FRONT_MATTER + BODY).replace("\n", ending).encode(encoding)
    assert read("a.md", saved) == [
        Row("a.md:1", "a.md", "007", "Café refunds", BODY.replace("\n", ending), DAY, {})
    ]


@pytest.mark.parametrize(
    "front_matter",
    [
        "\n\n" + FRONT_MATTER,
        FRONT_MATTER.replace("---\n", "--- \n"),
        FRONT_MATTER.removesuffix("---\n") + "...\n",
        '---\nID: "007"\nTitle: >\n  Café\n  refunds\nlastReviewed: 24 May 2026\ntext: [no]\n---\n',
        '+++\nid = "007"\ntitle = "Café refunds"\nlast_reviewed = 2026-05-24\ndraft = false\n+++\n',
    ],
)
def test_other_ways_to_write_front_matter_give_the_same_article(read, front_matter):
    assert read("a.md", front_matter + BODY) == read("a.md", FRONT_MATTER + BODY)


@pytest.mark.parametrize("start", ["", "\ufeff", "---\n---\n", "---\nid:\ntitle: null\n---\n"])
def test_without_an_id_the_file_name_is_the_key(read, start):
    text = "Title\n---\nText\n---\n"
    assert read("a.md", start + text) == [Row("a.md:1", "a.md", "a.md", "", text, None, {})]


@pytest.mark.parametrize("typed", ["007", "1.10", "no", "1e3", "0x1F", "12:30", "2026-05-24"])
def test_an_id_or_title_stays_as_typed(read, typed):
    [row] = read("a.md", f"---\nid: {typed}\ntitle: {typed}\n---\nText")
    assert (row.key, row.title) == (typed, typed)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "empty"),
        ("\ufeff \r\n", "empty"),
        ("---\ntitle: A\n---", "no text"),
        ("---\ntitle: A\n---\n\n", "no text"),
        ("---\ndraft: true\nlast_reviewed: soon\n---\nText", "draft"),
        ("---\nDraft: Yes\n---\nText", "draft"),
        ("+++\ndraft = true\n+++\nText", "draft"),
    ],
)
def test_what_is_not_an_article_is_skipped_with_the_reason(read, content, why):
    [item] = read("a.md", content)
    assert isinstance(item, Skipped)
    assert why in item.why


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\ntitle: A\nText", 1, "never closed"),
        ("---\nSome words\n---\nText", 2, "name: value"),
        ("---\nid: a\ntitle: Refunds: how\n---\nText", 3, "not valid YAML"),
        ("---\nid: a\nid: b\n---\nText", 1, "twice"),
        ("---\na: &a [x, x]\nb: [*a, *a]\n---\nText", 3, "alias"),
        ("---\ntitle: !important notice\n---\nText", 2, "quotes"),
        ("---\ntitle: a\n--- b\n---\nText", 2, "more than one"),
        ("---\ntitle: \x1b\n---\nText", 2, "control character"),
        ("---\na: " + "[" * 30 + "]" * 30 + "\n---\nText", 2, "nested"),
        ("---\na: " + "[" * 100_000 + "\n---\nText", 2, "nest"),
        ("+++\na = " + "[" * 5000 + "\n+++\nText", 2, "TOML"),
        ("+++\n" + "a." * 100_000 + "a = 1\n+++\nText", 2, "limit"),
        ('---\ntitle: "\\ud800"\n---\nText', 2, "not valid YAML"),
        ('---\ntitle: "\\0"\n---\nText', 1, "NUL"),
        ("---\ntitle: [a, b]\n---\nText", 1, "must be text"),
        ("---\ndraft: maybe\n---\nText", 1, "true or false"),
        ("One\nTwo\0", 2, "NUL"),
        ("One\nCafé".encode("cp1252"), 2, "UTF-8"),
        (b"One \xed\xa0\x80", 1, "UTF-8"),
        ("One".encode("utf-16")[:-1], 1, "UTF-16"),
        ("é" * (256 * 1024) + "!", 1, "512 KiB"),
        ("line\n" * 1_000_000, 1, "512 KiB"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_file_is_reported_with_its_line_and_cause(read, content, line, cause):
    [item] = read("a.md", content)
    assert isinstance(item, Problem)
    assert item.place == f"a.md:{line}"
    assert cause in item.cause


def test_a_text_at_the_limit_is_read_whole(read):
    # The odd first byte puts a character, and later a CRLF, across the pieces that a file is read in.
    text = "a" + "é" * (128 * 1024) + "\r\n" * (128 * 1024 - 1) + "z"
    assert len(text.encode()) == 512 * 1024
    assert read("a.md", text)[0].text == text
