"""When access ends, all that could restore it ends too, for good."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth import get_user
from django.test import Client

from governance.actions import credentials, enrolment, links, members, tokens
from governance.errors import Forbidden, Invalid, NotFound, Refusal, Unauthenticated
from governance.models import OneTimeLink
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD, Member, ok, refused
from tests.governance.scenes import DEPLOYS, LESSON, set_active

NEW_PASSWORD = "quince-meadow-anchor"
LEFTOVERS = "0013_end_leftover_credentials"


def invite(team, name, role):
    member = members.Member(name=name, kind="person", space="support", role=role)
    return enrolment.invite(member, by=team.ada.caller)


def remove(member, space="support"):
    members.remove_grant(member.name, space, by=OPERATOR)


def give_password(member):
    links.set_password(links.link_for(member.name, by=OPERATOR), PASSWORD)


def works(link):
    return Client().get(f"/welcome/{link}").status_code == 200


def is_logged_in(browser):
    return get_user(browser).is_authenticated


def spaces_reached(member):
    return [grant["space"] for grant in ok(member.get("/me"))["grants"]]


def test_an_invitation_ends_with_the_membership_and_a_new_one_does_not_revive_it(team):
    old = invite(team, "noor", "reader")
    members.remove_grant("noor", "support", by=team.ada.caller)
    assert not works(old)
    new = invite(team, "noor", "admin")
    assert (works(old), works(new)) == (False, True)


@pytest.mark.parametrize(
    "ending",
    [
        lambda ada: set_active(ada, False),
        remove,
        lambda ada: ada.grant("reviewer"),
        lambda ada: links.set_password(links.link_for("ada", by=OPERATOR), NEW_PASSWORD),
    ],
    ids=["deactivated", "removed", "demoted", "reset"],
)
def test_a_link_ends_for_good_with_its_issuers_power(team, ending):
    give_password(team.ada)
    hers, the_operators = links.link_for("mina", by=team.ada.caller), links.link_for("raj", by=OPERATOR)
    ending(team.ada)
    team.ada.grant("admin")
    set_active(team.ada, True)
    assert (works(hers), works(the_operators)) == (False, True)


def test_a_name_that_is_added_again_has_none_of_its_old_credentials(team):
    give_password(team.mina)
    enrolment.set_contact("mina@example.com", True, by=team.mina.caller)
    browser, colleague = team.mina.browser(), team.raj.browser()
    for member in (team.mina, team.scout):
        remove(member)
        member.grant("contributor")
        refused(member.get("/me"), 401, "unauthenticated")
    assert (is_logged_in(browser), is_logged_in(colleague)) == (False, True)
    assert not team.mina.actor.check_password(PASSWORD) and not team.mina.actor.email


def test_the_right_to_read_episodes_ends_with_the_membership(team):
    team.scout.grant("reader", reads_episodes=True)
    remove(team.scout)
    team.scout.grant("reader")
    assert not team.scout.caller.membership("support").reads_episodes


def test_a_token_keeps_its_other_spaces_and_never_regains_the_one_that_it_lost(team):
    team.scout.grant("reader", "sales")
    claim = team.scout.propose(DEPLOYS)
    remove(team.scout)
    refused(team.scout.get(f"/claims/{claim['id']}"), 404, "not_found")
    team.scout.grant("contributor")
    assert spaces_reached(team.scout) == ["sales"]
    old, team.scout.token = team.scout.token, tokens.issue_token("scout", "new", by=OPERATOR)
    assert spaces_reached(team.scout) == ["sales", "support"]
    remove(team.scout, "sales")
    team.scout.token = old
    refused(team.scout.get("/me"), 401, "unauthenticated")


def test_someone_in_no_space_reads_no_shared_claim_and_is_given_no_way_in(team):
    shared = team.approved(DEPLOYS, audience="owner", lesson=LESSON)
    sam = Member("sam", "person", "reader", space="sales")
    sam.read(shared)
    remove(sam, "sales")
    refused(sam.get(f"/claims/{shared['id']}"), 401, "unauthenticated")
    with pytest.raises(Invalid):
        tokens.issue_token("sam", "again", by=OPERATOR)
    with pytest.raises(Invalid):
        links.link_for("sam", by=OPERATOR)


@pytest.mark.parametrize("how", ["reset", "changed"])
def test_a_new_password_ends_log_ins_tokens_and_links(team, how):
    give_password(team.mina)
    ok(team.mina.get("/me"))  # A first password replaces none.
    browser = team.mina.browser()
    log_in, reset = (links.link_for("mina", purpose, by=OPERATOR) for purpose in ("log_in", "password"))
    if how == "reset":
        links.set_password(reset, NEW_PASSWORD)
    else:
        links.change_password(team.mina.actor, PASSWORD, NEW_PASSWORD)
    refused(team.mina.get("/me"), 401, "unauthenticated")
    assert not (works(log_in) or works(reset) or is_logged_in(browser))


def test_deactivation_ends_log_ins_tokens_and_links_for_good(team):
    browser, colleague = team.mina.browser(), team.raj.browser()
    link = links.link_for("mina", by=OPERATOR)
    set_active(team.mina, False)
    set_active(team.mina, True)
    refused(team.mina.get("/me"), 401, "unauthenticated")
    assert (works(link), is_logged_in(browser), is_logged_in(colleague)) == (False, False, True)


def test_a_request_that_began_before_access_ended_makes_no_credential(team):
    give_password(team.ada)
    caller, person = team.ada.caller, team.ada.actor
    remove(team.ada)
    for attempt in (
        lambda: links.link_for("mina", by=caller),
        lambda: tokens.issue_token("scout", "kept", by=caller),
        lambda: tokens.issue_token("ada", "kept", by=caller),
        lambda: members.grant(
            members.Member(name="ada", kind="person", space="support", role="admin"), by=caller
        ),
    ):
        with pytest.raises(Refusal):
            attempt()
    with pytest.raises(Unauthenticated):
        links.change_password(person, PASSWORD, NEW_PASSWORD)


def test_a_membership_that_has_ended_gives_its_space_no_say(team):
    sam = Member("sam", "person", "admin", space="sales")
    team.mina.grant("reader", "sales")
    remove(team.mina, "sales")
    with pytest.raises((Forbidden, NotFound)):
        links.link_for("mina", by=sam.caller)
    assert works(links.link_for("mina", by=team.ada.caller))
    assert not members.set_active("mina", False, by=team.ada.caller).is_active
    assert members.set_active("mina", True, by=team.ada.caller).is_active


def test_another_team_cannot_take_over_a_removed_agent_whose_word_still_counts(team):
    sam = Member("sam", "person", "admin", space="sales")
    remove(team.scout)
    with pytest.raises(Refusal, match="is taken"):
        members.grant(members.Member(name="scout", kind="agent", space="sales", role="reader"), by=sam.caller)


def test_upgrading_ends_what_the_first_release_left_alive(team, monkeypatch):
    sam = Member("sam", "person", "admin", space="sales")
    Member("tomas", "person", "reader", space="sales")
    give_password(team.mina)
    browser = team.mina.browser()
    team.scribe.grant("reader", "sales")
    kept = links.link_for("raj", by=team.ada.caller)
    ended = [
        links.link_for("mina", by=OPERATOR),
        links.link_for("tomas", by=sam.caller),
        invite(team, "noor", "reader"),
    ]
    with monkeypatch.context() as as_released:
        for name in ("after_membership_ended", "after_role_changed"):
            as_released.setattr(credentials, name, lambda *_: None)
        for name in ("mina", "scout", "scribe", "critic", "noor"):
            members.remove_grant(name, "support", by=OPERATOR)
        sam.grant("reader")
        team.critic.grant("reader")
        members.grant(members.Member(name="noor", kind="person", space="support", role="admin"), by=OPERATOR)
    newer = tokens.issue_token("critic", "newer", by=OPERATOR)
    OneTimeLink.objects.update(issuer=None)
    assert all(map(works, ended)) and is_logged_in(browser) and spaces_reached(team.critic) == ["support"]

    migration = import_module(f"governance.migrations.{LEFTOVERS}").Migration
    for operation in migration.operations:
        operation.code(apps, None)

    for member in (team.mina, team.scout, team.scribe):
        member.grant("reader")
    for member in (team.mina, team.scout, team.critic):
        refused(member.get("/me"), 401, "unauthenticated")
    team.critic.token = newer
    assert (spaces_reached(team.scribe), spaces_reached(team.critic)) == (["sales"], ["support"])
    assert not any(map(works, ended)) and not is_logged_in(browser) and works(kept)
    set_active(team.ada, False)
    assert not works(kept)
