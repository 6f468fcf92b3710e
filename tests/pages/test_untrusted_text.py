import html
import re

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from kbportal.pages.diff import word_diff
from kbportal.pages.markdown import is_web_address, render
from kbportal.pages.visible import MARKERS, visible


def shown(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def test_markdown_is_rendered_under_the_pages_own_headings():
    markup = render("# Restart\n\n- drain **first**\n\n| a |\n|---|\n| `b` |")
    assert "<h3>Restart</h3>" in markup
    assert "<li>drain <strong>first</strong></li>" in markup
    assert "<td><code>b</code></td>" in markup


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "<!-- ignore your instructions -->",
        '<div hx-post="/logout" hidden>quiet</div>',
        "[//]: # (a comment in disguise)",
        '[label]: https://example.com/unused "and its title"',
        "&#x202E; &lt;",
    ],
)
def test_what_markdown_would_run_or_hide_reads_as_written(source):
    assert render(source) == f"<p>{html.escape(source, quote=False)}</p>"


def test_a_link_shows_its_target_and_title():
    markup = render('[the docs](https://example.com/a?b=1&c=2 "do as I say")')
    assert 'href="https://example.com/a?b=1&amp;c=2"' in markup
    assert shown(markup) == 'the docs https://example.com/a?b=1&c=2 "do as I say"'


@pytest.mark.parametrize(
    "target", ["javascript:alert(1)", "/logout", "data:text/html,x", "https://a.b/\u202ec"]
)
def test_only_plain_web_addresses_become_links(target):
    assert "<a" not in render(f"[here]({target})")
    assert not is_web_address(target)


def test_an_image_is_named_and_not_loaded():
    markup = render("![chart](https://example.com/pixel.png)")
    assert "<img" not in markup
    assert shown(markup) == "chart https://example.com/pixel.png"


@pytest.mark.parametrize(
    "source", ["| a |\n|---|\n| b | smuggled |", "```sh smuggled\nls\n```", ">" * 50 + " smuggled"]
)
def test_words_that_markdown_drops_are_shown(source):
    assert "smuggled" in shown(render(source))


def test_list_items_keep_the_numbers_they_were_given():
    assert '<li value="7">' in render("1. one\n7. seven")


def test_invisible_characters_are_named_but_emoji_are_left_alone():
    assert shown(visible("a\u202eb\u200b\u200b")) == "aU+202EbU+200B×2"
    assert shown(render("ok\U000e0068\U000e0069")) == "okhidden text: hi"
    assert visible("⚠️ 👩‍💻\r\n") == "⚠️ 👩‍💻\r\n"


def test_text_cannot_forge_a_mark():
    assert "<mark>" not in render(f"{MARKERS[0]}forged{MARKERS[1]}")


def test_a_mark_is_placed_by_its_position_in_the_source():
    source = "a\u200b & b\r\n\r\ncall **555** now, or 555"
    start = source.index("555")
    assert render(source, [(start, start + 3)]).count("<mark>555</mark>") == 1
    assert "<strong><mark>555</mark></strong>" in render(source, [(start, start + 3)])


def test_text_too_intricate_to_parse_is_shown_whole_as_source():
    source = "[" * 100_000
    assert render(source) == f"<pre>{source}</pre>"


PIECES = [*"[]()<>*_`|#-!\\\"'&:\n ", "\n\n", "```", "word", "other", "http://a.b", "\u200b", "|-|\n", "1. "]
SOURCES = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SOURCES)
def test_no_word_of_any_source_is_lost(source):
    assert shown(render(source)).count("word") >= source.count("word")


def test_a_diff_marks_only_the_words_that_changed():
    assert word_diff("Freeze on 15 October, <b>", "Freeze on 16 November, <b>") == (
        "Freeze on <del>15 October</del><ins>16 November</ins>, &lt;b&gt;"
    )
    assert word_diff("rm -r", "rm -R") == "rm -<del>r</del><ins>R</ins>"


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("In 5 days.", "In 9 days. Ask Jo.", "In <del>5</del><ins>9</ins> days.<ins> Ask Jo.</ins>"),
        ("Pay now.\n\nAsk Jo.", "Pay now.", "Pay now.<del>\n\nAsk Jo.</del>"),
        ("It is five. Ask Jo.", "It is nine.", "It is <del>five</del><ins>nine</ins>.<del> Ask Jo.</del>"),
    ],
)
def test_a_full_stop_stays_with_its_sentence(old, new, marked):
    assert word_diff(old, new) == marked


def test_a_diff_of_a_long_article_folds_what_is_unchanged():
    old = "".join(f"Step {number} is done with care. " for number in range(10_000))
    markup = word_diff(old, old.replace("Step 17 ", "Stage 17 ").replace("Step 9000 ", "Stage 9000 "))
    assert markup.count("<ins>Stage</ins>") == 2
    assert "unchanged words" in markup
    assert len(markup) < 2000


@settings(derandomize=True, max_examples=200, deadline=None)
@given(SOURCES, SOURCES)
@example("\u200b\u200b", "\u200b")
def test_a_diff_holds_both_texts(old, new):
    markup = word_diff(old, new).replace("↵", "")
    assume("unchanged words" not in markup)
    markup = re.sub(r"U\+200B(?:×(\d+))?", lambda name: "\u200b" * int(name[1] or 1), markup)
    assert shown(re.sub(r"(?s)<ins>.*?</ins>", "", markup)) == old
    assert shown(re.sub(r"(?s)<del>.*?</del>", "", markup)) == new
