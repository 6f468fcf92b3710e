"""A refusal in the words of the forms, where the API has other names for the fields."""

import re

from governance.errors import Refusal
from governance.rules.content import Lesson
from governance.rules.fields import SCOPE_HELP
from kbportal.pages.editing import EditForm
from kbportal.pages.vocabulary import AGEING, AUDIENCES, plainly

SEGMENT_HELP = "Use letters, digits and . _ - : @ +, with no spaces"

LABELS = {
    **{name: str(field.label) for name, field in EditForm.base_fields.items()},
    "scope": "Segment",
    "freshness": "Goes stale",
    "days": "Number of days",
    "rationale": "If never, why",
    "lesson": "The lesson",
    "related": "Related claims",
    "reviewer": "Who should review it",
    "basis": "Your reason",
    "reason": "Your reason",
    "text": "Your message",
    "to": "Whom to ask",
    "until": "Back in the queue on",
    "verdict": "Your decision",
    "method": "How you checked",
    "rival": "The claim that is right instead",
}
_MESSAGES = {
    SCOPE_HELP: SEGMENT_HELP,
    "Give it with the audience selected, and only with it": (
        f"Name somebody if the audience is “{AUDIENCES['selected']}”, and otherwise nobody"
    ),
    "Give it with the audience session, and only with it": "Only an agent can keep a claim to one session",
    "The mode not_applicable needs a rationale": f"Fill in “{LABELS['rationale']}”",
    "The mode event needs at least one of refs": f"“{AGEING['event']}” needs at least one source",
    f"A public claim needs a lesson with {', '.join(Lesson.model_fields)}": (
        "An exportable claim needs every part of it filled in"
    ),
    "Name a rival only with the verdict contradict": "Name it only when you object",
}
_FIELD_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b")


def in_words(refusal: Refusal) -> str:
    """For a form that shows one message, and none beside its fields."""
    # A conflict's detail says more than its errors do.
    if not refusal.errors or refusal.code == "conflict":
        return plainly(refusal.detail)
    return " ".join(labelled(path, error) for path, errors in refusal.errors.items() for error in errors[:1])


def labelled(path: str, error: str) -> str:
    """A path such as changes.refs.0 goes by the last of its parts that a form shows."""
    label = next((LABELS[part] for part in reversed(path.split(".")) if part in LABELS), None)
    sentence = f"{reworded(error).rstrip('.')}."
    return sentence if path == "body" else f"{label or path.replace('_', ' ').capitalize()}: {sentence}"


def reworded(error: str) -> str:
    words = _MESSAGES.get(error, error)
    return _FIELD_NAME.sub(lambda name: f"“{LABELS[name[0]]}”" if name[0] in LABELS else name[0], words)
