"""An excerpt keeps what it needs to be understood."""

import pytest

from retrieval.briefing.excerpts import excerpt, sections
from retrieval.text.passages import split

FILLER = "The workshop opens at eight and is swept at the end of each day.\n\n" * 12
HEADER = "| Part | Torque (Nm) |\n| --- | --- |"
ROWS = "\n".join(f"| Bolt {n} | {n + 10} |" for n in range(120))
ITEMS = "\n".join(f"- solvent number {n}, in any container" for n in range(60))
CODE = "\n".join(f"# step {n}\ncalibrate --axis {n}\n" for n in range(40))


def cut(text, words, room=3000, wanted=0):
    passage = next(each.text for each in split("", text) if words in each.text)
    return sections(text, [passage], room, wanted) if wanted else excerpt(text, passage, room)


@pytest.mark.parametrize("wanted", [0, 1000])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_rows_come_under_their_header(wanted, ending):
    found = cut(f"{FILLER}{HEADER}\n{ROWS}".replace("\n", ending), "Bolt 100 ", wanted=wanted)
    assert found.replace("\r", "").startswith(f"{HEADER}\n| Bolt ") and "| Bolt 100 | 110 |" in found


def test_items_come_under_their_lead_in_and_the_item_that_holds_them():
    nested = ITEMS.replace("- ", "  - ")
    found = cut(f"{FILLER}Never store these\nnear the kiln:\n\n- Paper\n- Liquids\n{nested}", "number 50,")
    assert found.startswith("Never store these\nnear the kiln:\n- Liquids\n…\n  - solvent")


def test_code_is_whole_if_it_fits_and_otherwise_fenced_with_its_gaps_marked():
    text = f"{FILLER}Only with the power off:\n\n```sh\n{CODE}```\n\n{FILLER}"
    assert f"Only with the power off:\n\n```sh\n{CODE}```" in cut(text, "--axis 20")
    tight = cut(text, "--axis 20", room=800)
    assert tight.startswith("Only with the power off:\n\n```sh\n…\n") and tight.endswith("\n…\n```")
    assert len(tight) <= 800


def test_a_grown_excerpt_has_its_heading_and_ends_with_a_paragraph():
    text = f"# Shop\n\n{FILLER}## Members only\n\n{FILLER * 3}Keys are at the desk.\n\n{FILLER * 3}"
    found = cut(text, "Keys are", wanted=1500)
    assert found.startswith("## Members only\n…\n") and found.endswith("each day.")
    assert 900 < len(found) <= 1600


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_image_data_is_never_briefed(team, stock, form):
    stock({"lamp": ("Reset the lamp", f"![Switch](data:image/png;base64,{'QUJD' * 900})\n\nTap it twice.")})
    reply = team.reader.post(
        "/briefings", {"scope": "support", "task": "reset the lamp", "format": form}
    ).text
    assert "Tap it twice." in reply and "QUJD" not in reply
