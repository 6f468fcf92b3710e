"""Tokens, one-time links, and how far an admin's power reaches."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.actions import links, members, tokens
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.models import Actor, OneTimeLink, Token
from governance.rules.access import OPERATOR
from tests.cast import PASSWORD, Member, ok, refused
from tests.governance.scenes import at_once


@pytest.fixture
def sam(team):
    return Member("sam", "person", "admin", space="sales")


def add(admin, member, role="reader"):
    members.grant(
        members.Member(name=member.name, kind=member.kind, space=admin.space, role=role), by=admin.caller
    )


def token_id(member):
    return member.actor.tokens.get().id


def test_tokens_and_links_are_stored_only_as_digests(team):
    secret = links.link_for("mina", by=team.ada.caller)
    stored = str([*Token.objects.values(), *OneTimeLink.objects.values()])
    assert team.scout.token not in stored and secret not in stored


def test_a_token_stops_when_it_expires_or_is_revoked_and_others_go_on(team, later):
    lasting, first = team.scout.token, token_id(team.scout)
    team.scout.token = tokens.issue_token("scout", "brief", timezone.now() + timedelta(1), by=team.ada.caller)
    ok(team.scout.get("/me"))
    later(days=1)
    assert "expired" in refused(team.scout.get("/me"), 401, "unauthenticated")["detail"]
    team.scout.token = lasting
    ok(team.scout.get("/me"))
    tokens.revoke_token("scout", first, by=team.ada.caller)
    refused(team.scout.get("/me"), 401, "unauthenticated")


def test_only_people_decide(team):
    for role in ("reviewer", "admin"):
        with pytest.raises(Invalid):
            team.scout.grant(role)


def test_an_admin_cannot_make_a_token_that_approves_in_anothers_name(team):
    with pytest.raises(Forbidden):
        tokens.issue_token("mina", "mine now", by=team.ada.caller)
    assert tokens.issue_token("mina", "laptop", by=team.mina.caller)


def test_a_space_keeps_its_last_admin(team):
    for leave in (
        lambda: add(team.ada, team.ada),
        lambda: members.remove_grant("ada", "support", by=team.ada.caller),
        lambda: members.set_active("ada", False, by=team.ada.caller),
    ):
        with pytest.raises(Conflict):
            leave()


def test_a_link_survives_a_weak_password_and_then_works_once_even_in_a_race(transactional_db, team):
    def use(password):
        try:
            return links.set_password(secret, password) and password
        except NotFound:
            return None

    secret = links.link_for("mina", by=team.ada.caller)
    with pytest.raises(Invalid):
        links.set_password(secret, "short")
    [winner] = filter(None, at_once(*(lambda n=n: use(f"{PASSWORD}-{n}") for n in range(4))))
    assert team.mina.actor.check_password(winner)


def test_a_link_expires_is_replaced_by_the_next_and_serves_one_purpose(team, later):
    replaced, current = (links.link_for("mina", by=OPERATOR) for _ in range(2))
    with pytest.raises(NotFound):
        links.set_password(replaced, PASSWORD)
    with pytest.raises(NotFound):
        links.use_log_in_link(current)
    later(days=3)
    with pytest.raises(NotFound):
        links.set_password(current, PASSWORD)


def test_the_first_admins_link_dies_once_anybody_exists(db):
    assert (
        links.create_first_admin(links.first_admin_link(), "ada", PASSWORD, "ops").grants.get().role
        == "admin"
    )
    with pytest.raises(NotFound):
        links.create_first_admin(links.first_admin_link(), "eve", PASSWORD, "ops")
    assert Actor.objects.count() == 1


def test_an_admin_of_one_space_has_no_power_over_the_members_of_another(team, sam):
    for attempt in (
        lambda: members.set_active("scout", False, by=sam.caller),
        lambda: members.remove_grant("mina", "support", by=sam.caller),
        lambda: members.grant(
            members.Member(name="sam", kind="person", space="support", role="admin"), by=sam.caller
        ),
        lambda: tokens.issue_token("scout", "mine", by=sam.caller),
        lambda: tokens.revoke_token("scout", token_id(team.scout), by=sam.caller),
        lambda: links.link_for("mina", by=sam.caller),
    ):
        with pytest.raises(NotFound):
            attempt()
    with pytest.raises(Conflict):
        add(sam, team.scout)


def test_adding_a_person_to_ones_own_space_gives_no_power_over_their_other_work(team, sam):
    add(sam, team.mina)
    for attempt in (
        lambda: links.link_for("mina", by=sam.caller),
        lambda: members.set_active("mina", False, by=sam.caller),
        lambda: tokens.revoke_token("mina", token_id(team.mina), by=sam.caller),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_a_link_kept_by_its_issuer_does_not_follow_the_person_into_another_space(team, sam):
    kept, harmless = links.link_for("mina", by=team.ada.caller), links.link_for("raj", by=team.ada.caller)
    add(sam, team.mina)
    add(team.ada, team.raj)
    with pytest.raises(NotFound):
        links.set_password(kept, PASSWORD)
    assert links.set_password(harmless, PASSWORD)


def test_either_admin_may_stop_a_shared_agent_but_not_undo_the_others_suspension(team, sam):
    team.scout.grant("reader", "sales")
    with pytest.raises(Forbidden):
        tokens.issue_token("scout", "mine", by=sam.caller)
    members.set_active("scout", False, by=team.ada.caller)
    with pytest.raises(Forbidden):
        members.set_active("scout", True, by=sam.caller)
    assert members.set_active("scout", True, by=team.ada.caller).is_active


def test_an_agent_that_left_a_space_is_beyond_its_admin(team, sam):
    team.scout.grant("reader", "sales")
    members.remove_grant("scout", "sales", by=sam.caller)
    with pytest.raises(Forbidden):
        members.set_active("scout", False, by=sam.caller)
    with pytest.raises(Conflict):
        add(sam, team.scout)
