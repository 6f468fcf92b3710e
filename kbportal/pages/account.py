"""A person's own password or single sign-on, mail and tokens."""

from django import forms
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse

from governance.actions import enrolment, links
from governance.errors import Invalid
from governance.models import Actor
from kbportal import throttle
from kbportal.pages import sessions, sso, token_forms
from kbportal.pages.auth import password_field
from kbportal.pages.context import PageContext, page, refusals_on
from kbportal.pages.form_fields import sent_for


class PasswordForm(forms.Form):
    current = password_field("current-password", label="Current password")
    password = password_field("new-password", label="New password", help_text="At least 10 characters.")


class LinkForm(forms.Form):
    """A linked identity outlasts a log-in, so someone who finds a browser open must not be able to add theirs."""

    current = password_field("current-password", label="Your password")


class MailForm(forms.Form):
    email = forms.EmailField(label="E-mail address", required=False)
    wants_mail = forms.BooleanField(label="Send me mail when something needs me", required=False)


@page()
def account(ctx: PageContext) -> HttpResponse:
    person = ctx.request.user
    assert isinstance(person, Actor)
    password = PasswordForm(sent_for(ctx, "password"))
    mail = MailForm(sent_for(ctx, "mail"), initial={"email": person.email, "wants_mail": person.wants_mail})
    linking = LinkForm(sent_for(ctx, "link"), auto_id="link-%s")
    if not (person.may_use_password and person.has_usable_password()):
        del linking.fields["current"]
    if linking.is_valid():
        with refusals_on(linking):
            return _link(ctx, person, linking.cleaned_data.get("current"))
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
        linking=linking if settings.SSO and person.sso_issuer != settings.SSO.issuer else None,
        sends_mail=bool(settings.MAIL),
        **tokens,
    )


def _link(ctx: PageContext, person: Actor, password: str | None) -> HttpResponse:
    if password is not None:
        attempt = throttle.guessing_password(ctx.request, person.name)
        if not person.check_password(password):
            sessions.failed(ctx.request, person, "Password, to link single sign-on")
            raise Invalid.about("current", "This is not your current password")
        attempt.succeeded()
    return sso.leave_to_link(ctx.request, person_id=person.id, session_hash=person.get_session_auth_hash())
