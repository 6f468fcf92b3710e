"""Bringing someone into a space together with their way in, and how a person is reached."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from governance.actions import links, members, tokens
from governance.actions.change import changing
from governance.db.writing import writing
from governance.errors import Conflict, Invalid
from governance.models import Actor, Grant
from governance.queries.members import administers_wholly, spaces_of
from governance.queries.spaces import space_id_for
from governance.rules.access import Caller
from governance.rules.history import Action

MAX_ADDRESS_LENGTH = 254


class NameInUse(Conflict):
    """The name is that of a member of another space, who may not be the one meant."""

    code = "name_in_use"


def invite(member: members.Member, *, by: Caller, is_same: bool = False) -> str | None:
    """Returns the secret of a link that sets a password; None for a person who has their own way in.

    `is_same` confirms that the person of this name in another space is the one meant.
    """
    with writing():
        person = _add(member, by, is_same)
        has_way_in = person.sso_subject or (person.has_usable_password() and person.may_use_password)
        if has_way_in or not person.is_active or not administers_wholly(by, person):
            return None
        return links.link_for(person.name, by=by)


def add_agent(member: members.Member, *, by: Caller, is_same: bool = False) -> str:
    """Returns its first token."""
    with writing():
        return tokens.issue_token(_add(member, by, is_same).name, "First token", by=by)


def _add(member: members.Member, by: Caller, is_same: bool) -> Actor:
    """Granting again would quietly change the role of someone who is here already."""
    space_id = space_id_for(by, member.space, "admin")
    held = set(
        Grant.objects.filter(actor__name=member.name, removed=False).values_list("space_id", flat=True)
    )
    if space_id in held:
        raise Conflict.about("name", f"{member.name} belongs to {member.space} already")
    # Granting refuses a name that cannot be had at all. If this then raises, the grant is rolled back.
    actor = members.grant(member, by=by)
    if held and not is_same:
        raise NameInUse.about(
            "name", f"Another space has {'a person' if actor.is_person else 'an agent'} named {member.name}"
        )
    return actor


def check_address(email: str) -> None:
    try:
        if email:
            validate_email(email if len(email) <= MAX_ADDRESS_LENGTH else "")
    except ValidationError:
        raise Invalid.about("email", "Write an address such as mina@example.com") from None


def set_contact(email: str, wants_mail: bool, *, by: Caller, of: Actor | None = None) -> None:
    """A person's own address; blank for none. Only the operator sets that `of` someone else."""
    check_address(email)
    with changing(by) as change:
        owner = of if of and by.id is None else change.named_actor
        person = Actor.objects.filter(pk=owner.pk)
        if person.exclude(email=email, wants_mail=wants_mail).update(email=email, wants_mail=wants_mail):
            for space_id in spaces_of(owner):
                change.record(Action.CONTACT_CHANGED, space_id, subject=of)
