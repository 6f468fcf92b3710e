"""Approval makes a claim true for agents. Only people, with their quorum, put it in front of customers."""

from importlib import import_module

import pytest
from django.apps import apps

from governance.models import Claim, PublicationVote
from governance.queries import workload
from governance.queries.verification import faults
from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, PARKING, REFUNDS, REFUNDS_REVISED, resolved
from tests.pages.reading import form_of, rows, url_of, words

QUEUE, KNOWLEDGE = "/s/support/queue", "/s/support/knowledge"


def queued(person):
    return workload.counts(person.caller, "support").queue


def test_an_approved_claim_is_internal_until_it_is_published(team):
    claim = team.approved(REFUNDS, for_customers=None)
    assert (claim["for_customers"], resolved(team.reader)) == (False, "internal")
    assert team.reader.briefed("refunds") == [claim["id"]]
    assert resolved(team.reader, "Who won the rowing regatta?") == "no_match"
    for verdict in ("publish", "unpublish"):
        refused(team.scribe.try_review(claim, verdict), 403, "policy_error")

    published = team.raj.review(claim, "publish", "", seen=claim["etag"])
    assert (published["for_customers"], resolved(team.reader)) == (True, "served")
    refused(team.mina.try_review(claim, "unpublish", seen=claim["etag"]), 409, "conflict")
    team.mina.review(claim, "unpublish")
    assert resolved(team.reader) == "internal"


@pytest.mark.parametrize(
    ("asks", "first", "second", "answer", "waits"),
    [
        (True, None, None, "served", False),
        (False, True, True, "served", False),
        (False, None, None, "internal", False),
        (True, False, None, "internal", False),
        (True, None, False, "internal", False),
        (False, True, None, "internal", True),
        (True, False, True, "internal", True),
    ],
)
def test_each_approver_must_agree_to_publish(team, asks, first, second, answer, waits):
    team.set_policy(required_approvals=2)
    claim = team.scout.propose(REFUNDS, for_customers=asks)
    team.mina.review(claim, "approve", for_customers=first)
    approved = team.raj.review(claim, "approve", for_customers=second)
    assert (approved["approved"], approved["for_customers"]) == (True, answer == "served")
    assert (resolved(team.reader), queued(team.ada)) == (answer, waits)


def test_publishing_takes_the_quorum_of_others_and_one_no_clears_the_votes(team):
    claim = team.mina.approve(team.ada.propose(REFUNDS, for_customers=False))
    team.set_policy(required_approvals=2)
    refused(team.ada.try_review(claim, "publish"), 403, "policy_error")
    assert not team.mina.review(claim, "publish")["for_customers"]
    refused(team.mina.try_review(claim, "publish"), 409, "conflict")
    assert [queued(person) for person in (team.ada, team.mina, team.raj)] == [0, 0, 1]
    team.ada.review(claim, "unpublish")
    assert not team.raj.review(claim, "publish")["for_customers"]
    assert team.mina.review(claim, "publish")["for_customers"]


@pytest.mark.parametrize("narrow", [{"sensitivity": "sensitive"}, {"audience": "agent"}])
def test_a_sensitive_or_narrow_claim_is_never_published(team, narrow):
    refused(team.scout.try_propose(REFUNDS, for_customers=True, **narrow), 422, "validation_error")
    claim = team.scout.propose(REFUNDS, **narrow)
    refused(team.mina.try_review(claim, "approve", for_customers=True), 409, "conflict")
    refused(team.mina.try_review(team.mina.approve(claim), "publish"), 409, "conflict")
    assert not team.raj.correct(team.approved(DEPLOYS), **narrow)["for_customers"]


def test_a_repeat_asks_reviewers_until_they_say_no(team):
    claim = team.approved(REFUNDS, for_customers=False)
    repeat = ok(team.scribe.try_propose(REFUNDS, for_customers=True), 200)
    assert (repeat["id"], repeat["for_customers"], repeat["publication_requested"]) == (
        claim["id"],
        False,
        True,
    )
    assert repeat["etag"] != claim["etag"]
    assert "scribe asked that it be quoted to customers" in words(team.raj.browser().get(QUEUE))
    team.raj.review(claim, "unpublish")
    team.scout.propose(REFUNDS, for_customers=True)
    assert (queued(team.raj), resolved(team.reader)) == (0, "internal")


def test_only_its_author_changes_what_a_waiting_proposal_asks(team):
    claim = team.scout.propose(REFUNDS, for_customers=False)
    team.scribe.propose(REFUNDS, for_customers=True)
    assert not team.mina.read(claim)["for_customers"]
    assert team.scout.propose(REFUNDS, for_customers=True)["for_customers"]
    refused(team.mina.try_review(claim, "approve", seen=claim["etag"]), 409, "conflict")


def test_a_revision_asks_for_what_its_predecessor_had_unless_that_is_unpublished_meanwhile(team):
    claim = team.mina.correct(team.approved(DEPLOYS), statement=REFUNDS)
    revision = team.scout.propose(REFUNDS_REVISED, supersedes=claim["id"], for_customers=None)
    assert claim["for_customers"] and revision["for_customers"]
    team.raj.review(claim, "unpublish")
    assert not team.mina.approve(revision)["for_customers"]
    assert team.mina.correct(revision, statement=REFUNDS, for_customers=True)["for_customers"]


def test_what_replaces_a_published_claim_must_be_published(team):
    old, new = team.approved(REFUNDS), team.scribe.propose(REFUNDS_REVISED, for_customers=False)
    refused(team.mina.try_review(new, "replace", other=old["id"]), 422, "validation_error")
    assert team.mina.review(new, "replace", other=old["id"], for_customers=True)["for_customers"]


@pytest.mark.parametrize("edit", [{"for_customers": True, "reach": 4}, {"reach": 4}])
def test_publishing_by_hand_shows(team, edit):
    row = team.row(team.approved(REFUNDS, for_customers=False))
    Claim.objects.update(**edit)
    assert len(list(faults(row.space_id))) == 1
    Claim.objects.update(for_customers=False, reach=row.reach)
    vote = PublicationVote.objects.create(claim=row, person=team.raj.actor)
    assert "a vote to publish it that nobody gave" in next(faults(row.space_id))
    vote.delete()


def test_the_upgrade_keeps_what_was_quotable_and_what_would_revise_it(team):
    article = team.critic.endorse(team.approved(REFUNDS), "contradict")
    team.set_policy(required_approvals=2)
    revision = team.mina.approve(team.scout.propose(REFUNDS_REVISED, supersedes=article["id"]))
    others = [team.scout.propose(DEPLOYS, for_customers=False), team.scout.propose(PARKING, audience="agent")]
    Claim.objects.update(for_customers=False)
    PublicationVote.objects.all().delete()
    import_module("governance.migrations.0028_keep_published").keep_published(apps, None)
    assert [team.row(claim).for_customers for claim in (article, revision, *others)] == [
        True,
        True,
        False,
        False,
    ]
    team.raj.approve(revision)
    assert resolved(team.reader) == "served"


def test_knowledge_publishes_and_unpublishes_in_bulk(team):
    claims = [team.approved(text, for_customers=False) for text in (REFUNDS, DEPLOYS)]
    raj = team.raj.browser()
    for state, do, left in (("internal", "publish", True), ("for_customers", "unpublish", False)):
        url = f"{KNOWLEDGE}?state={state}"
        page = raj.get(url)
        assert rows(page) == [DEPLOYS, REFUNDS]
        form = form_of(page, do) | {"selected": [claim["id"] for claim in claims], "basis": "Checked"}
        assert f"{do.capitalize()}ed 2 claims" in words(raj.post(url, form, follow=True))
        assert [team.row(claim).for_customers for claim in claims] == [left, left]


def test_confidence_is_shown_only_once_endorsements_have_moved_it(team):
    claim, raj = team.approved(REFUNDS), team.raj.browser()

    def shown():
        pages = (raj.get(url_of(claim)), raj.post("/s/support/playground/briefing", {"task": "refunds"}))
        return ["Confidence" in words(page) for page in pages]

    assert shown() == [False, False]
    team.scribe.endorse(claim, "corroborate")
    assert shown() == [True, True]


def test_a_word_of_an_internal_claim_is_not_taken_for_a_typo(team):
    team.approved("Cats are welcome, free of charge.", title="Cats")
    team.approved("Cots for babies are free.", title="Cots", for_customers=False)
    reply = team.reader.post("/resolve?scope=support", {"body": "Are cots free?"})
    assert (reply.status_code, reply.headers.get("KB-Abstained")) == (204, "internal")
