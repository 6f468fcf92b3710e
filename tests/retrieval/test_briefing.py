import pytest

from governance.actions import proposals
from governance.models import Claim
from governance.rules.content import Proposal
from tests.cast import REQUIRED, refused
from tests.retrieval.replies import HELP

PRICING = [
    "Pricing is reviewed every quarter.",
    "The pricing page lists three plans.",
    "Students get a discount on our pricing.",
    "Pricing for large teams is negotiated by sales.",
]
TEXT_FIELDS = ("statement", "title", "provenance", "limitations", "future_use")


def statements(briefing):
    return [item["statement"] for item in briefing["items"]]


def test_one_word_finds_each_claim_about_it_and_an_off_topic_task_gets_nothing(team, stock):
    stock(HELP)
    stock(PRICING)
    assert set(statements(team.reader.brief("pricing"))) >= set(PRICING)
    assert team.reader.brief("bake a sourdough loaf") == {"items": [], "conflicts": []}


def test_a_good_rival_lowers_no_score(team, stock):
    stock(PRICING[:1])
    [alone] = team.reader.brief("pricing")["items"]
    stock(PRICING[1:])
    among_rivals = next(item for item in team.reader.brief("pricing")["items"] if item["id"] == alone["id"])
    assert among_rivals["score"] == pytest.approx(alone["score"], abs=1e-3)


def test_the_score_is_relevance_times_confidence_times_freshness_and_half_that_unapproved(auto, later):
    approved = auto.approved(PRICING[0], freshness={"mode": "time", "days": 30})
    timeless = auto.approved(PRICING[1], freshness={"mode": "not_applicable", "rationale": "It is by design"})
    provisional = auto.scout.propose(PRICING[2])
    later(days=30)
    items = auto.reader.brief("pricing")["items"]
    assert {item["id"]: item["score"] / item["relevance"] for item in items} == {
        approved["id"]: pytest.approx(2 / 3 * 30 / 60, abs=2e-3),
        timeless["id"]: pytest.approx(2 / 3, abs=2e-3),
        provisional["id"]: pytest.approx(1 / 2 * 90 / 120 / 2, abs=2e-3),
    }
    assert [item["score"] for item in items] == sorted((item["score"] for item in items), reverse=True)


def test_sharing_a_ref_or_a_topic_is_enough_to_be_briefed(team):
    by_ref = team.approved("The cache must be warm first.", refs=["repo://deploy.sh"])
    by_topic = team.approved("Ask finance before any change.", topics=["Pricing"])
    team.scout.propose("Nobody has reviewed this.", refs=["repo://deploy.sh"], topics=["pricing"])
    [item] = team.reader.brief("bake a sourdough loaf", refs=["repo://deploy.sh"])["items"]
    assert (item["id"], item["relevance"]) == (by_ref["id"], 0.5)
    assert team.reader.briefed("bake a sourdough loaf", topics=["pricing"]) == [by_topic["id"]]
    assert team.reader.briefed("pricing") == [by_topic["id"]]


def test_a_flood_of_closer_provisional_claims_leaves_half_the_places_and_hides_no_dispute(auto, stock, later):
    stock(PRICING)
    disputed = {"id": Claim.objects.get(statement=PRICING[3]).digest}
    auto.critic.endorse(disputed, "contradict")
    later(days=2000)
    for n in range(40):
        # As if none resembled an approved claim, which would hold it for review.
        proposal = Proposal(scope="support", statement=f"Pricing {n}", **REQUIRED)
        assert proposals.propose(proposal, by=auto.scout.caller, matches=[]).claim.state == "provisional"
    briefing = auto.reader.brief("pricing", limit=4)
    assert [item["approved"] for item in briefing["items"]] == [False, False, True, True]
    assert disputed["id"] not in [item["id"] for item in briefing["items"]]
    assert briefing["conflicts"] == [disputed["id"]]


def test_a_long_article_appears_as_its_best_passage(team, stock):
    answer = "A lost parking badge is replaced at reception."
    text = "Water the plants in the north office and tidy the desks.\n\n" * 300 + f"## Badges\n\n{answer}"
    stock({"handbook": ("Office handbook", text)})
    [item] = team.reader.brief("replace a lost parking badge")["items"]
    assert item["excerpt"] is True
    assert answer in item["statement"]
    assert item["statement"] in text
    assert len(item["statement"]) < 700


def test_one_huge_article_does_not_crowd_out_the_short_claims(team, stock):
    stock(
        {
            "book": (
                "Pricing",
                "\n\n".join(f"Pricing, part {n}. " + "Pricing matters. " * 30 for n in range(70)),
            )
        }
    )
    stock(PRICING)
    assert set(statements(team.reader.brief("pricing"))) >= set(PRICING)


@pytest.mark.parametrize("max_chars", [10, 150, 400])
def test_a_briefing_keeps_within_its_characters(team, max_chars):
    for statement in PRICING:
        team.approved(statement)
    items = team.reader.brief("pricing", max_chars=max_chars)["items"]
    assert 0 < sum(len(item[field] or "") for item in items for field in TEXT_FIELDS) <= max_chars
    assert all(item["excerpt"] == (item["statement"] not in PRICING) for item in items)


def test_limit_bounds_the_items_and_is_itself_bounded(team, stock):
    stock([f"Pricing rule {n} applies to plan {n}." for n in range(60)])
    assert [len(team.reader.briefed("pricing", **limit)) for limit in ({}, {"limit": 1}, {"limit": 50})] == [
        12,
        1,
        50,
    ]
    too_many = team.reader.post("/briefings", {"scope": "support", "task": "pricing", "limit": 51})
    assert "limit" in refused(too_many, 422, "validation_error")["errors"]


def test_an_item_names_only_the_look_alikes_that_are_live_and_its_reader_may_see(team):
    first = team.approved("The freeze starts on 15 October.")
    second = team.approved("The freeze starts on 16 October.")
    team.scribe.propose("The freeze starts on 17 October.")
    items = team.reader.brief("when does the freeze start")["items"]
    assert {item["id"]: item["related"] for item in items} == {
        first["id"]: [second["id"]],
        second["id"]: [first["id"]],
    }


def test_an_import_may_name_a_claim_by_its_short_id(team, stock):
    premise = team.approved(PRICING[0])
    stock({"plans": ("Plans", PRICING[1])}, depends_on=[premise["id"][:12]])
    assert Claim.objects.get(key="plans").depends_on == [premise["id"]]


def test_an_item_says_whether_it_is_for_customers(team):
    public, internal = team.approved(PRICING[0]), team.approved(PRICING[1], for_customers=False)
    items = team.reader.brief("pricing")["items"]
    assert {item["id"]: item["for_customers"] for item in items} == {
        public["id"]: True,
        internal["id"]: False,
    }
