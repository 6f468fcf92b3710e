"""The bits that spare the queue's search from reading every headline, and never change what it finds."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from governance import migrations
from governance.models import Claim
from governance.queries.queue import Filters, matching
from governance.rules import letter_pairs

HEADLINES = [
    "Straße works end in May.",
    "Возврат занимает пять дней.",
    "東京の倉庫は月曜に閉まる。",
    "ılık su 100%",
]


def found(team, text):
    return [claim.headline for claim in matching(team.mina.caller, "support", Filters(q=text))]


@pytest.mark.parametrize("bits", ["stored", "missing", "migrated"])
def test_any_part_of_a_word_is_found_in_any_script_and_case(team, bits):
    for text in HEADLINES:
        team.scout.propose(text)
    if bits != "stored":
        Claim.objects.update(**dict.fromkeys(letter_pairs.COLUMNS))
    if bits == "migrated":
        [name] = [each.name for each in iter_modules(migrations.__path__) if "letter_pairs" in each.name]
        migration = import_module(f"governance.migrations.{name}")
        migration.fill_for_waiting_claims(apps, SimpleNamespace(connection=connection))
    assert Claim.objects.filter(headline_pairs_1=None).exists() == (bits == "missing")
    for headline, searches in zip(
        HEADLINES, [("TRAßE may", "w"), ("ЗВРАТ", "дн пять"), ("倉庫", "東"), ("ılı", "0%")], strict=True
    ):
        assert [found(team, text) for text in searches] == [[headline]] * 2
    assert found(team, "may пять") == []


def test_a_headline_without_the_bits_of_a_word_is_not_searched(team):
    team.scout.propose(HEADLINES[0])
    Claim.objects.update(**letter_pairs.bits_of(HEADLINES[1]))
    assert found(team, "works") == []


def test_every_letter_has_the_bits_of_its_other_cases():
    for letter in map(chr, range(sys.maxunicode)):
        for other in {letter.lower(), letter.upper()} - {letter}:
            assert letter_pairs.bits_of(f"a{letter}b") == letter_pairs.bits_of(f"a{other}b"), letter
