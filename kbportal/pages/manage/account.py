"""A person's own password, mail and tokens."""

from django import forms
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse

from governance.actions import enrolment, links
from governance.models import Actor
from kbportal.pages.entrance import password_field
from kbportal.pages.manage import keys
from kbportal.pages.manage.fields import sent_for
from kbportal.pages.visits import Visit, page, refusals_on


class PasswordForm(forms.Form):
    current = password_field("current-password", label="Current password")
    password = password_field("new-password", label="New password", help_text="At least 10 characters.")


class MailForm(forms.Form):
    email = forms.EmailField(label="E-mail address", required=False)
    wants_mail = forms.BooleanField(label="Send me mail when something needs me", required=False)


@page()
def account(visit: Visit) -> HttpResponse:
    person = visit.request.user
    assert isinstance(person, Actor)
    password = PasswordForm(sent_for(visit, "password"))
    mail = MailForm(sent_for(visit, "mail"), initial={"email": person.email, "wants_mail": person.wants_mail})
    if password.is_valid():
        with refusals_on(password):
            update_session_auth_hash(visit.request, links.change_password(person, **password.cleaned_data))
            return visit.done("Your password is changed, and your other log-ins have ended.")
    if mail.is_valid():
        with refusals_on(mail):
            enrolment.set_contact(**mail.cleaned_data, by=visit.caller)
            return visit.done("Saved.")
    if sent_for(visit, "revoke"):
        return keys.revoke(visit, person)
    tokens = keys.section(visit, person, sent_for(visit, "token"))
    status = 200 if tokens["issued"] else None
    return visit.render(
        "manage/account.html",
        status,
        title="Your account",
        actor=person,
        password=password,
        mail=mail,
        sends_mail=bool(settings.MAIL),
        **tokens,
    )
