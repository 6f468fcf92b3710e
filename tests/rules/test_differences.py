import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.rules.differences import differences, in_the_same_order


def named(ours, theirs, titles=""):
    return [
        (kind, *(side and side.text for side in sides)) for kind, *sides in differences(ours, theirs, titles)
    ]


@pytest.mark.parametrize(
    ("sentence", "kind", "ours", "theirs"),
    [
        ("Refunds take {}.", "number", "five days", "ten days"),
        ("Refunds take {}.", "number", "5 days", "5 hours"),
        ("Refunds take {}.", "number", "5 days", "5 working days"),
        ("The fee is {}.", "number", "£4,000", "€4,000"),
        ("The fee is {}.", "number", "1.5%", "15%"),
        ("Keep it at {}.", "number", "-18", "18"),
        ("Run {} replicas.", "number", "one", "three"),
        ("Возврат занимает {} дней.", "number", "5", "10"),
        ("We deploy on {}.", "date", "Tuesdays", "Fridays"),
        ("The sale ends on {}.", "date", "3 March", "4 March"),
        ("It starts on {}.", "date", "2026-03-01", "2026-01-03"),
        ("We open at {}.", "date", "9am", "9 pm"),
        ("Ask the {} team.", "name", "Fraud", "Payments"),
        ("{} cards are accepted.", "name", "Visa", "Amex"),
        ("It fails with {}.", "name", "ERR_4012", "ERR_4013"),
        ("Install {} first.", "name", "1.2.3", "1.2.4"),
        ("Write to {}.", "name", "help@shop.example", "care@shop.example"),
        ("Pay {} delivery.", "negation", "before", "after"),
        ("The cable is {}.", "negation", "supported", "unsupported"),
    ],
)
def test_what_stands_in_the_same_place_is_set_against_the_other(sentence, kind, ours, theirs):
    assert named(sentence.format(ours), sentence.format(theirs)) == [(kind, ours, theirs)]


def test_what_only_one_side_has_stands_alone():
    assert named("Gift cards can’t be refunded.", "Gift cards can be refunded.") == [
        ("negation", "can’t", None)
    ]
    assert named("UK parcels cost £5.", "We post within 3 days.") == [
        ("number", "£5", None),
        ("number", None, "3 days"),
        ("name", "UK", None),
    ]
    assert named("Returns are free.", "Returns are free for 30 days.") == [("number", None, "30 days")]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Refunds take five working days.", "A refund arrives in 5 business days."),
        ("It expires in two hours.", "The link lasts 120 minutes."),
        ("It is back within a week.", "Expect it in 7 days."),
        ("The limit is two thousand five hundred pounds.", "You may send £2,500."),
        ("We charge twenty-five percent.", "The charge is 25%."),
        ("It ends on March 3rd at 5pm.", "The end is 17:00 on 3 March."),
        ("We never ship abroad.", "Orders do not go abroad."),
        ("Payments handles it.", "It goes to the Payments team."),
        ("Order a new one.", "Customers may order a [replacement](https://shop.example/42)."),
    ],
)
def test_another_wording_is_no_difference(ours, theirs):
    assert named(ours, theirs) == named(theirs, ours) == []


def test_a_name_in_a_title_is_the_subject():
    assert named("Always leave Watchdog firing.", "This alert always fires.", "Watchdog") == []


def test_the_same_numbers_in_another_order_are_noticed():
    assert not in_the_same_order("Warn at 70 and page at 90.", "Warn at 90 and page at 70.")
    assert in_the_same_order("Warn at 70 and page at 90.", "We warn at seventy, and page at ninety.")


PIECES = [
    "five",
    "hundred",
    "and",
    " ",
    " ",
    "-",
    "1",
    "٣",
    ",",
    ".",
    "£",
    "k",
    "May",
    "pm",
    ":",
    "n't",
    "ſ",
    "İ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)


@settings(derandomize=True, database=None, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_equals_itself_and_each_difference_is_a_slice_of_its_side(ours, theirs):
    assert differences(ours, ours) == []
    for _, *sides in differences(ours, theirs):
        assert all(
            text[side.start : side.end] == side.text
            for text, side in zip((ours, theirs), sides, strict=True)
            if side
        )
