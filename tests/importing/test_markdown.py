from datetime import UTC, datetime

import pytest

from kbportal.importing.items import Problem, Skipped

FRONT_MATTER = "---\nid: 007\ntitle: Café refunds\nlast_reviewed: 2026-05-24\nweight: 20\n---\n"
BODY = "\n# Refunds  \n\n---\ndraft: true\n---\n\nFive days.\u2028\x0c"
DAY = datetime(2026, 5, 24, tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_front_matter_is_read_and_the_text_kept_as_saved(read, encoding, ending):
    saved = (FRONT_MATTER + BODY).replace("\n", ending).encode(encoding)
    [row] = read("a.md", saved)
    assert (row.key, row.title, row.last_reviewed, row.fields) == ("007", "Café refunds", DAY, {})
    assert row.text == BODY.replace("\n", ending)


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
    [row] = read("a.md", start + text)
    assert (row.key, row.title, row.text) == ("a.md", "", text)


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
        ("---toml\ndraft = true\n---\nText", "draft"),
        ('---json\n{"draft": true}\n---\nText', "draft"),
        ("---\nisDraft: true\n---\nText", "draft"),
        ("---\nvalid_until: 2020-01-01\n---\nText", "expired"),
        ("---\npublishedAt: 2999-01-01\n---\nText", "not published until"),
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
        ('---\nid: "\\0"\n---\nText', 1, "NUL"),
        ('---\ntitle: "\\0"\n---\nText', 1, "NUL"),
        ("---\nid: [a, b]\n---\nText", 1, "must be text"),
        ("---\nfreshness: 3 months\n---\nText", 1, "number of days"),
        ('{\n"draft": true,\n}\nText', 3, "not valid JSON"),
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


@pytest.mark.parametrize(
    "mark",
    [
        *("published: false", "publish: no", "dg-publish: false", "hidden: true", "unlisted: true"),
        *("status: Draft", "status: [in review]", "headless: true", "build: {render: never}"),
        *("_build: {render: false}", "expiryDate: 2020-09-01", "unpublishdate: 2020-09-01T10:00:00+02:00"),
        *("publishDate: 2999-01-01", "pubdate: 2999-01-01", "published: 2999-01-01", "date: 2999-01-01"),
    ],
)
def test_a_page_that_its_tool_would_not_publish_is_skipped(read, mark):
    [item] = read("a.md", f"---\n{mark}\n---\nText")
    assert (type(item), item.keys[0]) == (Skipped, "a.md")


@pytest.mark.parametrize(
    "mark",
    [
        *("published: true", "published: 2020-01-01", "hidden: false", "status: new", "hide: [toc]"),
        *("expiryDate: 2999-01-01", "build: {list: never}", "visibility: public", "audience: public"),
        *("date: sometime", "expires: never", "internal: false"),
    ],
)
def test_an_ordinary_page_is_not_taken_for_unpublished(read, mark):
    [row] = read("a.md", f"---\n{mark}\n---\nText")
    assert (row.text, row.doubts) == ("Text", {})


def test_json_front_matter_is_read_and_a_shortcode_is_not_taken_for_it(read):
    [row] = read("a.md", '{\n  "title": "A } brace", "id": 7\n}\r\nText')
    assert (row.key, row.title, row.text) == ("7", "A } brace", "Text")
    assert isinstance(read("a.md", '{"draft": true}\nText')[0], Skipped)
    assert read("a.md", '{{< note "a": >}}')[0].text == '{{< note "a": >}}'


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("a.md", "# Paying by *voucher* {#pay}\n\nText", "Paying by voucher"),
        ("a.md", "Paying by `voucher`\r\n===\r\nText", "Paying by voucher"),
        ("a.mdx", "import Tabs from '@theme/Tabs';\n\n# Using C# #\n", "Using C#"),
        ("a.md", "<!--\n# Old name\n-->\n# New name\n", "New name"),
        ("restarting.md", "```sh\n# stop it first\n```", "Restarting"),
        ("02-lost_keys.md", "## Step one\n# Notes\n", "Lost keys"),
        ("2026-05-24-new-opening-hours.md", "Text", "New opening hours"),
        ("Wi-Fi in the lobby.md", "Text", "Wi-Fi in the lobby"),
        ("3.2-notes.md", "Text", "3.2 notes"),
        ("index.md", "Text", ""),
    ],
)
def test_a_page_without_a_title_takes_its_heading_or_its_name(read, name, text, title):
    [row] = read(name, text)
    assert (row.title, row.implied_title, row.text) == ("", title, text)


@pytest.mark.parametrize(
    ("value", "waits"),
    [
        *(
            (value, False)
            for value in ("kind: how-to", "related: [billing]", "subject: [a, b]", "title: [a]")
        ),
        *((value, False) for value in ("topics: [{name: a}]", "reviewer: Jo Bloggs", "lesson: 3")),
        *(
            (value, False)
            for value in ("freshness: {owner: jo}", "depends_on: [setup]", "audience: everyone")
        ),
        *((value, True) for value in ("audience: staff", "audience: selected", "sensitivity: secret")),
        *((value, True) for value in ("shared_with: [jo]", "scope: [a, b]")),
    ],
)
def test_a_name_of_ours_in_another_sense_is_noted_and_left_unused(read, value, waits):
    [row] = read("a.md", f"---\n{value}\nlimitations: Few\n---\nText")
    [note] = row.notes
    assert (row.fields, bool(row.doubts), "not used" in note) == ({"limitations": "Few"}, waits, True)
