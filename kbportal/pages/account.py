"""A person's own password, mail and tokens."""

from django import forms
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse

from governance.actions import enrolment, links
from governance.models import Actor
from kbportal.pages import token_forms
from kbportal.pages.auth import password_field
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.form_fields import sent_for


class PasswordForm(forms.Form):
    current = password_field("current-password", label="Current password")
    password = password_field("new-password", label="New password", help_text="At least 10 characters.")


class MailForm(forms.Form):
    email = forms.EmailField(label="E-mail address", required=False)
    wants_mail = forms.BooleanField(label="Send me mail when something needs me", required=False)


@page()
def account(ctx: PageContext) -> HttpResponse:
    person = ctx.request.user
    assert isinstance(person, Actor)
    password = PasswordForm(sent_for(ctx, "password"))
    mail = MailForm(sent_for(ctx, "mail"), initial={"email": person.email, "wants_mail": person.wants_mail})
    if password.is_valid():
        with refusals_on(password):
            update_session_auth_hash(ctx.request, links.change_password(person, **password.cleaned_data))
            return ctx.done("Your password is changed, and your tokens and other log-ins have ended.")
    if mail.is_valid():
        with refusals_on(mail):
            enrolment.set_contact(**mail.cleaned_data, by=ctx.caller)
            return ctx.done("Saved.")
    if sent_for(ctx, "revoke"):
        return token_forms.revoke(ctx, person)
    tokens = token_forms.section(ctx, person, sent_for(ctx, "token"))
    status = 200 if tokens["issued"] else None
    return ctx.render(
        "account.html",
        status,
        title="Your account",
        actor=person,
        password=password,
        mail=mail,
        sends_mail=bool(settings.MAIL),
        **tokens,
    )
