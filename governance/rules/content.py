"""What a claim says, and the id and fingerprint that follow from it."""

import hashlib
from typing import Annotated, Any, Literal, Self

import rfc8785
from pydantic import Field, ValidationInfo, field_validator, model_validator

from governance.rules.fields import (
    ClaimId,
    ClaimIds,
    Days,
    EpisodeIds,
    FilledText,
    Identifier,
    Input,
    Moment,
    Name,
    Names,
    Refs,
    ScopeName,
    Statement,
    Text,
    Topics,
)
from governance.rules.unicode_forms import normalised

Kind = Literal["semantic", "procedural", "relational"]
EpistemicStatus = Literal["observed", "reported", "inferred", "estimated"]
Sensitivity = Literal["normal", "sensitive"]
Audience = Literal["session", "agent", "selected", "scope", "owner", "public"]
FreshnessMode = Literal["time", "event", "not_applicable", "unknown"]

AUDIENCES: tuple[Audience, ...] = ("session", "agent", "selected", "scope", "owner", "public")
PRIVATE = ("session", "agent")
WHOLE_SCOPE = ("scope", "owner", "public")
BEYOND_SPACE = ("owner", "public")
HEADLINE_LENGTH = 200
NOT_PUBLISHABLE = "A sensitive or narrowly shared claim cannot be quoted to customers"


class Freshness(Input):
    mode: FreshnessMode = "unknown"
    days: Days | None = None
    rationale: Text = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.mode == "time") != (self.days is not None):
            raise ValueError("Give days with the mode time, and only with it")
        if self.mode == "not_applicable" and not self.rationale.strip():
            raise ValueError("The mode not_applicable needs a rationale")
        return self


class Lesson(Input):
    source_context: FilledText
    evidence: FilledText
    fitness_environment: FilledText
    removed_details: FilledText
    overfit_risk: FilledText
    intended_scope: FilledText


# The checks that span fields must also run when their own field was left out.
CHECKED_IF_OMITTED = Field(validate_default=True)


class Proposal(Input):
    scope: ScopeName
    statement: Statement = Field(description="A one-line fact or a whole Markdown article")
    kind: Kind = Field("semantic", description="A fact, a way of doing something, or a relation")
    title: Text = ""
    key: Identifier = Field("", description="A stable outside id, which successors inherit")
    topics: Topics = Field([], description="Short tags, which may nest: billing/refunds")
    subject: Text = Field("", description="The bounded thing it is about")
    future_use: Text = Field("", description="When someone would need it")
    refs: Refs = Field([], description="URIs of the artifacts it rests on")
    episodes: EpisodeIds = Field([], description="Ids of the episodes it rests on")
    provenance: Text = Field("", description="Where it comes from, in words")
    epistemic_status: EpistemicStatus | None = Field(None, description="How you know it")
    limitations: Text = Field("", description="Where it does not hold")
    sensitivity: Sensitivity = Field(
        "normal", description="A sensitive claim needs review and is never quoted to customers"
    )
    audience: Audience = Field(
        "scope",
        description="Who is served it. agent is you alone; owner and public reach other spaces",
    )
    session: Annotated[Identifier, CHECKED_IF_OMITTED] = Field(
        "", description="Only with the audience session"
    )
    shared_with: Annotated[Names, CHECKED_IF_OMITTED] = Field(
        [], description="Names; only with the audience selected"
    )
    lesson: Annotated[Lesson | None, CHECKED_IF_OMITTED] = Field(
        None, description="Needed with the audience public"
    )
    freshness: Freshness = Field(
        Freshness(),
        description="How it ages: time needs days, event needs refs, not_applicable needs a rationale",
    )
    observed_at: Moment | None = Field(None, description="When it was last seen true, in RFC 3339")
    related: ClaimIds = Field([], description="Ids of claims on the same matter")
    conflicts_with: ClaimIds = Field(
        [], description="Ids of claims that it contradicts; this opens a dispute"
    )
    depends_on: ClaimIds = Field([], description="Ids of its premises; it turns suspect if one falls")
    reviewer: Name | None = Field(None, description="A person whose review is requested")
    supersedes: ClaimId | None = Field(None, description="The claim that this one revises")
    for_customers: bool | None = Field(
        None,
        description="Asks that it be quoted to customers once approved. By default no, or as what it revises",
    )

    @field_validator("audience")
    @classmethod
    def _sensitive_stays_home(cls, audience: Audience, info: ValidationInfo) -> Audience:
        if audience in BEYOND_SPACE and info.data.get("sensitivity") == "sensitive":
            raise ValueError("A sensitive claim cannot be shared beyond its space")
        return audience

    @field_validator("session", "shared_with")
    @classmethod
    def _fits_audience(cls, value: Any, info: ValidationInfo) -> Any:
        # Without the matching audience, a claim meant for a few would reach the whole scope.
        audience = "session" if info.field_name == "session" else "selected"
        if "audience" in info.data and (info.data["audience"] == audience) != bool(value):
            raise ValueError(f"Give it with the audience {audience}, and only with it")
        return value

    @field_validator("for_customers")
    @classmethod
    def _may_be_published(cls, asks: bool | None, info: ValidationInfo) -> bool | None:
        if asks and not is_publishable(
            info.data.get("sensitivity", "normal"), info.data.get("audience", "scope")
        ):
            raise ValueError(NOT_PUBLISHABLE)
        return asks

    @field_validator("lesson")
    @classmethod
    def _doctrine_has_a_lesson(cls, lesson: Lesson | None, info: ValidationInfo) -> Lesson | None:
        if info.data.get("audience") == "public" and not lesson:
            raise ValueError(f"A public claim needs a lesson with {', '.join(Lesson.model_fields)}")
        return lesson

    @field_validator("freshness")
    @classmethod
    def _event_has_a_ref(cls, freshness: Freshness, info: ValidationInfo) -> Freshness:
        if freshness.mode == "event" and info.data.get("refs") == []:
            raise ValueError("The mode event needs at least one of refs")
        return freshness


def digest_of(value: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def claim_id(proposal: Proposal, author: str) -> str:
    """Defaults are left out, so that a field added later changes no existing id."""
    content = proposal.model_dump(exclude_defaults=True, exclude={"observed_at", "for_customers"})
    unordered = {name: sorted(value) for name, value in content.items() if isinstance(value, list)}
    return digest_of({**content, **unordered, "author": author})


def fingerprint(proposal: Proposal) -> str:
    return fingerprint_of(proposal.title, proposal.statement, proposal.subject or proposal.scope)


def fingerprint_of(title: str, statement: str, subject: str) -> str:
    """Equal for wordings that differ only in letter case, spacing or Unicode form."""
    wording = "\0".join((title, statement, subject))
    # NFD, not NFKC: "10²" and "102" are different numbers.
    folded = normalised("NFD", normalised("NFD", wording).casefold())
    parts = (" ".join(part.split()) for part in folded.split("\0"))
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def headline(proposal: Proposal) -> str:
    """One line to stand for the claim in lists."""
    source = proposal.title.strip() or proposal.statement.strip().lstrip("# ")
    line = " ".join(source[: 2 * HEADLINE_LENGTH].split())
    return line if len(line) <= HEADLINE_LENGTH else line[: HEADLINE_LENGTH - 1] + "…"


def is_publishable(sensitivity: str, audience: str) -> bool:
    return sensitivity == "normal" and audience in WHOLE_SCOPE


def at_least_as_wide(audience: str, other: str) -> bool:
    widths: tuple[str, ...] = AUDIENCES
    return widths.index(audience) >= widths.index(other)
