"""The policy's settings in plain words, and the form that edits them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms

from governance.rules.fields import MAX_DAYS
from governance.rules.policy import MAX_K, MAX_KEEP_DAYS, SETTINGS, Policy, PolicyBook, PolicyPatch

MODES = {"review": "Review everything", "auto": "Let in, as provisional"}
GROUNDS = {
    "future_use": "When it is useful",
    "provenance": "Its source",
    "epistemic_status": "How it is known",
    "limitations": "Where it does not hold",
    "subject": "What it is about",
    "sensitivity": "Whether it is sensitive",
    "freshness": "How it ages",
    "related": "Related claims, or that there are none",
    "reviewer": "Who should review it",
}
SOURCES = {"default": "Default", "space": "Set for the space", "segment": "Set for this segment"}
GROUPS = {
    "What gets in": ("mode", "low_stakes", "required_fields"),
    "Review": ("required_approvals", "self_approval", "staleness_days"),
    "Limits for each agent": (
        "max_pending_per_agent",
        "max_objections_per_agent",
        "max_notes_per_agent",
        "max_daily_mib_per_agent",
    ),
    "The resolver": ("min_score", "k", "keep_questions_days"),
}


def _yes_or_no(label: str, help_text: str) -> forms.TypedChoiceField:
    choices = [("False", "No"), ("True", "Yes")]
    return forms.TypedChoiceField(
        label=label, help_text=help_text, choices=choices, coerce=lambda v: v == "True"
    )


def _count(label: str, help_text: str, most: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, min_value=1, max_value=most)


class Row(NamedTuple):
    field: forms.BoundField
    value: str
    source: str
    # What it would be if this scope did not set it; None if it does not.
    inherited: str | None
    resetting: bool
    pinning: bool


class PolicyForm(forms.Form):
    mode = forms.ChoiceField(
        label="New proposals",
        help_text="Protected, sensitive and doubtful ones wait for a person either way.",
        choices=list(MODES.items()),
    )
    low_stakes = _yes_or_no(
        "Low stakes", "Also lets in guesses, and claims built on another agent’s episodes."
    )
    required_fields = forms.MultipleChoiceField(
        label="A proposal must state",
        help_text="Unless you set this: the first four when everything is reviewed, otherwise none.",
        choices=list(GROUNDS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    required_approvals = _count(
        "Approvals needed", "From different people. One rejection is always enough.", 20
    )
    self_approval = _yes_or_no(
        "Self-approval", "Only while nobody else could approve, and always shown as such."
    )
    staleness_days = _count("Days until stale", "For claims that do not say how they age.", MAX_DAYS)
    max_pending_per_agent = _count(
        "Waiting proposals", "Past this, an agent is told to come back later.", 10**6
    )
    max_objections_per_agent = _count("Open objections", "Keeps one agent from disputing everything.", 10**6)
    max_notes_per_agent = _count(
        "Private notes", "Live claims for itself or one session, which nobody reviews.", 10**6
    )
    max_daily_mib_per_agent = _count(
        "MiB stored a day", "Of all that it writes. Keeps one agent from filling the disk.", 10**6
    )
    min_score = forms.FloatField(
        label="Least score",
        help_text="From 0 to 1. Higher gives fewer answers, and fewer wrong ones.",
        min_value=0,
        max_value=1,
    )
    k = _count("Articles compared", "How many of the nearest articles it chooses from.", MAX_K)
    keep_questions_days = forms.IntegerField(
        label="Days to keep questions",
        help_text="Masked, for reviewers to check under Answers. 0 keeps none, and deletes those kept.",
        min_value=0,
        max_value=MAX_KEEP_DAYS,
    )

    def __init__(self, book: PolicyBook, segment: str, data: Any) -> None:
        """`book` is the policy that the form was first drawn from."""
        super().__init__(data, initial={name: getattr(book.of(segment), name) for name in self.base_fields})
        self.book, self.segment = book, segment
        self.resets = [name for name in (data.getlist("reset") if data else []) if name in SETTINGS]
        self.pins = [name for name in (data.getlist("pin") if data else []) if name in self.fields]

    def patch(self) -> PolicyPatch:
        """Only what was changed, so that the rest stays inherited and a colleague's save is not undone."""
        changed = {name: self.cleaned_data[name] for name in (*self.changed_data, *self.pins)}
        return PolicyPatch.parse(changed | dict.fromkeys(self.resets))

    def groups(self) -> list[tuple[str, list[Row]]]:
        return [(heading, [self._row(name) for name in names]) for heading, names in GROUPS.items()]

    def _row(self, name: str) -> Row:
        book, segment = self.book, self.segment
        inherited = None
        if name in book.set_in(segment):
            inherited = in_words(book.patched(segment, PolicyPatch.parse({name: None})).of(segment), name)
        source = SOURCES[book.source(segment, name)]
        return Row(
            self[name],
            in_words(book.of(segment), name),
            source,
            inherited,
            name in self.resets,
            name in self.pins,
        )


def in_words(policy: Policy, name: str) -> str:
    value = getattr(policy, name)
    if name == "mode":
        return MODES[value]
    if name == "required_fields":
        return ", ".join(GROUNDS[field].lower() for field in value).capitalize() or "Nothing more"
    return ("Yes" if value else "No") if isinstance(value, bool) else f"{value:,}"


class Difference(NamedTuple):
    label: str
    before: str
    after: str


def differences(old: PolicyBook, new: PolicyBook, segment: str) -> list[Difference]:
    found = []
    for name in (name for name in SETTINGS if name in PolicyForm.base_fields):
        before, after = in_words(old.of(segment), name), in_words(new.of(segment), name)
        if before == after and old.source(segment, name) != new.source(segment, name):
            before += f" ({SOURCES[old.source(segment, name)].lower()})"
            after += f" ({SOURCES[new.source(segment, name)].lower()})"
        if before != after:
            found.append(Difference(str(PolicyForm.base_fields[name].label), before, after))
    was, now = _triggers(old, segment), _triggers(new, segment)
    for topic in {**was, **now}:
        if was.get(topic) != now.get(topic):
            before, after = (side.get(topic, "Not protected") for side in (was, now))
            found.append(Difference(f"Topic “{topic}”", before, after))
    return found


def _triggers(book: PolicyBook, segment: str) -> Mapping[str, str]:
    topics = book.of(segment).protected_topics
    return {t.name: f"Protected, with {', '.join(t.triggers) or 'no trigger words'}" for t in topics}
