"""The form that corrects a claim, and which of its fields a person really changed."""

from typing import Any

from django import forms
from django.http import QueryDict

from governance.errors import Invalid
from governance.models import Claim
from governance.queries.claims import DIGEST_LENGTH
from governance.rules.content import Lesson, Proposal
from governance.rules.fields import Scope
from kbportal.pages import vocabulary

FRESHNESS = ("freshness_mode", "freshness_days", "freshness_rationale")
LESSON = tuple(Lesson.model_fields)


def _line(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False)


def _text(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def _choice(label: str, words: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(words.items()), required=False)


class EditForm(forms.Form):
    """Draws the fields. The rules for a proposal validate them."""

    title = _line("Title")
    statement = forms.CharField(label="Text", widget=forms.Textarea({"class": "mono", "data-first": True}))

    segment = _line("Segment", "Blank for the whole space.")
    topics = _line("Topics", "Separated by commas.")
    subject = _line("Subject")
    kind = _choice("Kind", vocabulary.KINDS)
    future_use = _text("Useful when")
    limitations = _text("Does not hold")
    refs = _text("Sources", "One address a line.")
    provenance = _text("Provenance")
    epistemic_status = _choice("How it is known", {"": "Not stated", **vocabulary.METHODS})
    sensitivity = _choice("Sensitivity", {"normal": "Normal", "sensitive": "Sensitive: never quoted"})
    audience = _choice("Audience", vocabulary.AUDIENCES)
    shared_with = _line("Those named", "Separated by commas.")
    freshness_mode = _choice("Goes stale", vocabulary.AGEING)
    freshness_days = _line("Number of days")
    freshness_rationale = _line("If never, why")

    source_context = _text("Where it arose")
    evidence = _text("Evidence")
    fitness_environment = _text("Where it works")
    removed_details = _text("Details removed")
    overfit_risk = _text("Risk of overfitting")
    intended_scope = _text("Meant for")

    def __init__(self, claim: Claim) -> None:
        super().__init__(auto_id="edit-%s")
        self.initial = {name: _as_text(claim, name) for name in self.fields}

    def details(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("title", "statement", *LESSON)]

    def lesson(self) -> list[forms.BoundField]:
        return [self[name] for name in LESSON]


def changes(claim: Claim, sent: QueryDict) -> dict[str, Any]:
    """A field that comes back as it was drawn is left out, and so keeps its stored value byte for byte."""
    drawn = {name: _as_text(claim, name) for name in EditForm.base_fields}
    now = {name: sent.get(name, text).replace("\r\n", "\n") for name, text in drawn.items()}
    changed: dict[str, Any] = {}
    for name, text in now.items():
        if text == drawn[name]:
            continue
        if name == "statement":
            changed[name] = text.replace("\n", "\r\n") if "\r\n" in claim.statement else text
        elif name == "segment":
            changed["scope"] = str(Scope(claim.space.name, text.strip()))
        elif name in ("topics", "shared_with", "refs"):
            changed[name] = lines(text if name == "refs" else text.replace(",", "\n"))
        elif name in FRESHNESS:
            changed["freshness"] = _freshness(now, drawn)
        elif name in LESSON:
            parts = {part: now[part].strip() for part in LESSON}
            changed["lesson"] = parts if any(parts.values()) else None
        else:
            changed[name] = text.strip() or None
    if for_customers(sent) not in (None, claim.for_customers):
        changed["for_customers"] = not claim.for_customers
    if not changed:
        raise Invalid("Nothing is changed yet. Edit the claim, or close this and decide on it as it is.")
    return changed


def revision(claim: Claim, sent: QueryDict) -> Proposal:
    """The author's own next version, seen true as of now."""
    kept = claim.content.model_dump(exclude_defaults=True, exclude={"observed_at"})
    return proposal(kept | changes(claim, sent) | {"supersedes": claim.digest}, sent)


def proposal(fields: dict[str, Any], sent: QueryDict) -> Proposal:
    """A form shows its defaults, so leaving one answers a policy that requires that field."""
    related = [claim_id_in(address) for address in lines(sent.get("related", ""))]
    named = {"related": related, "reviewer": sent.get("reviewer", "").strip()}
    answered = {"sensitivity": "normal", "related": []}
    return Proposal.parse(answered | fields | {name: value for name, value in named.items() if value})


def for_customers(sent: QueryDict) -> bool | None:
    """The switch in claim/for_customers.html, if the form has one."""
    return {"true": True, "false": False}.get(sent.get("for_customers", ""))


def claim_id_in(address: str) -> str:
    """A claim's address ends in its id, and is what a person has at hand."""
    return address.partition("#")[0][-DIGEST_LENGTH:]


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _as_text(claim: Claim, name: str) -> str:
    """The value as a browser will send it back: one kind of line ending, and none in a one-line field."""
    value = (claim.lesson or {}).get(name) if name in LESSON else getattr(claim, name)
    if isinstance(value, list):
        value = ("\n" if name == "refs" else ", ").join(value)
    text = str(value or "").replace("\r\n", "\n").replace("\r", "\n")
    return text if isinstance(EditForm.base_fields[name].widget, forms.Textarea) else text.replace("\n", " ")


def _freshness(now: dict[str, str], drawn: dict[str, str]) -> dict[str, Any]:
    mode, days, rationale = (now[name].strip() for name in FRESHNESS)
    if days and days != drawn["freshness_days"] and mode != "time":
        if mode not in ("", "unknown"):
            raise Invalid("“Number of days” does not go with what “Goes stale” says. Change one of them.")
        mode = "time"
    if mode == "time" and not (days.isdecimal() and len(days) < 10):
        raise Invalid("Say after how many days it goes stale, as a whole number.")
    return {"mode": mode, "days": int(days) if mode == "time" else None, "rationale": rationale}
