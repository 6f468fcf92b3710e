"""A scope's policy, and what a segment inherits from its space."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from governance.rules.fields import Days, Strict
from governance.rules.topics import DEFAULT_TOPICS, ProtectedTopic, one_by_one

Mode = Literal["review", "auto"]
RequiredField = Literal[
    "future_use",
    "provenance",
    "epistemic_status",
    "limitations",
    "subject",
    "sensitivity",
    "freshness",
    "related",
    "reviewer",
]
Source = Literal["default", "space", "segment"]

REQUIRABLE: tuple[RequiredField, ...] = get_args(RequiredField)
REQUIRED_FOR_REVIEW: tuple[RequiredField, ...] = (
    "future_use",
    "provenance",
    "epistemic_status",
    "limitations",
)
MAX_K = 50
MAX_KEEP_DAYS = 365
MAX_PROTECTED_TOPICS = 100


@dataclass(frozen=True)
class Policy:
    mode: Mode = "review"
    required_approvals: int = 1
    self_approval: bool = False
    protected_topics: tuple[ProtectedTopic, ...] = DEFAULT_TOPICS
    required_fields: tuple[RequiredField, ...] = REQUIRED_FOR_REVIEW
    low_stakes: bool = False
    staleness_days: int = 90
    max_pending_per_agent: int = 200
    max_objections_per_agent: int = 25
    max_notes_per_agent: int = 1000
    max_daily_mib_per_agent: int = 200
    k: int = 4
    min_score: float = 0.35
    keep_questions_days: int = 0


SETTINGS = tuple(field.name for field in fields(Policy))


class PolicyPatch(Strict):
    """A field left out is kept; a null restores the inherited value."""

    mode: Mode | None = Field(None, description="In auto mode a harmless proposal is live at once")
    required_approvals: Annotated[int, Field(ge=1, le=20)] | None = Field(
        None, description="How many people must approve"
    )
    self_approval: bool | None = Field(None, description="Lets an author approve while nobody else can")
    protected_topics: Annotated[list[ProtectedTopic], Field(max_length=MAX_PROTECTED_TOPICS)] | None = None
    required_fields: Annotated[list[RequiredField], Field(max_length=len(REQUIRABLE))] | None = None
    low_stakes: bool | None = Field(None, description="Auto mode also admits inferred and estimated claims")
    staleness_days: Days | None = Field(None, description="When a claim with no rule of its own goes stale")
    max_pending_per_agent: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    max_objections_per_agent: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    max_notes_per_agent: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    max_daily_mib_per_agent: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    k: Annotated[int, Field(ge=1, le=MAX_K)] | None = Field(
        None, description="How many articles the resolver weighs"
    )
    min_score: Annotated[float, Field(ge=0, le=1)] | None = Field(
        None, description="The least score that the resolver serves"
    )
    keep_questions_days: Annotated[int, Field(ge=0, le=MAX_KEEP_DAYS)] | None = Field(
        None, description="How long reviewers can see what the resolver was asked; 0 keeps nothing"
    )

    @field_validator(
        "protected_topics", mode="before", json_schema_input_type=list[str | ProtectedTopic] | None
    )
    @classmethod
    def _accept_bare_names(cls, topics: Any) -> Any:
        if isinstance(topics, list):
            return [{"name": topic} if isinstance(topic, str) else topic for topic in topics]
        return topics

    @field_validator("protected_topics")
    @classmethod
    def _split_lists(cls, topics: list[ProtectedTopic] | None) -> list[ProtectedTopic] | None:
        if topics and len(topics := one_by_one(topics)) > MAX_PROTECTED_TOPICS:
            raise ValueError(f"At most {MAX_PROTECTED_TOPICS} topics")
        return topics


@dataclass(frozen=True)
class PolicyBook:
    """All of a space's policy at one version: the values set for the space ("") and for each segment."""

    version: int
    values: Mapping[str, Mapping[str, Any]]

    def of(self, segment: str) -> Policy:
        return self._policies.get(segment) or self._policies[""]

    def shuts_out_provisional(self, segment: str) -> bool:
        """A segment in review mode is not served the unapproved claims that its space let in."""
        return bool(segment) and self.of(segment).mode == "review"

    def set_in(self, segment: str) -> Mapping[str, Any]:
        """A segment's topics add to the space's, so an empty list there sets nothing."""
        values = self.values.get(segment, {})
        sets_nothing = segment and not values.get("protected_topics")
        return {name: v for name, v in values.items() if not (sets_nothing and name == "protected_topics")}

    def topics_set_in(self, segment: str) -> list[ProtectedTopic]:
        """The space's list, or what a segment adds to it."""
        return list(_merged([_topics(self.set_in(segment))]) if segment else self.of("").protected_topics)

    def source(self, segment: str, setting: str) -> Source:
        if segment and setting in self.set_in(segment):
            return "segment"
        return "space" if setting in self.values.get("", {}) else "default"

    def governing(self, *segments: str) -> Policy:
        """What a claim must satisfy; a revision that moves also answers to the segment it leaves."""
        policies = [self._guarded(segment) for segment in dict.fromkeys(segments)]
        if len(policies) == 1:
            return policies[0]
        return replace(
            policies[0],
            mode="auto" if all(policy.mode == "auto" for policy in policies) else "review",
            required_approvals=max(policy.required_approvals for policy in policies),
            self_approval=all(policy.self_approval for policy in policies),
            protected_topics=_merged(policy.protected_topics for policy in policies),
            required_fields=tuple(f for f in REQUIRABLE if any(f in p.required_fields for p in policies)),
            low_stakes=all(policy.low_stakes for policy in policies),
        )

    def patched(self, segment: str, patch: PolicyPatch) -> "PolicyBook":
        values = {**self.values.get(segment, {}), **patch.model_dump(exclude_unset=True)}
        if patch.protected_topics is not None:
            known = {topic.name: topic for topic in (*DEFAULT_TOPICS, *self.of(segment).protected_topics)}
            topics = [
                topic if "triggers" in topic.model_fields_set else known.get(topic.name, topic)
                for topic in patch.protected_topics
            ]
            values["protected_topics"] = [topic.model_dump() for topic in _merged([topics])]
        kept = {setting: value for setting, value in values.items() if value is not None}
        return PolicyBook(self.version + 1, {**self.values, segment: kept})

    def _guarded(self, segment: str) -> Policy:
        return self.of(segment) if segment else self._space_wide

    @cached_property
    def _space_wide(self) -> Policy:
        """Every segment is served the space-wide claims, so its protected topics guard those too."""
        topics = _merged(policy.protected_topics for policy in self._policies.values())
        return replace(self.of(""), protected_topics=topics)

    @cached_property
    def _policies(self) -> dict[str, Policy]:
        space = self.values.get("", {})
        own = {segment: _inherit(space, values) for segment, values in self.values.items() if segment}
        return {"": _inherit(space, {}), **own}


def _inherit(space: Mapping[str, Any], segment: Mapping[str, Any]) -> Policy:
    values = {**space, **segment}
    inherited = _topics(space) if "protected_topics" in space else DEFAULT_TOPICS
    values["protected_topics"] = _merged([inherited, _topics(segment)])
    by_mode = () if values.get("mode") == "auto" else REQUIRED_FOR_REVIEW
    values["required_fields"] = tuple(f for f in REQUIRABLE if f in values.get("required_fields", by_mode))
    return Policy(**values)


def _topics(values: Mapping[str, Any]) -> list[ProtectedTopic]:
    return one_by_one(ProtectedTopic(**topic) for topic in values.get("protected_topics", []))


def _merged(groups: Iterable[Iterable[ProtectedTopic]]) -> tuple[ProtectedTopic, ...]:
    triggers: dict[str, dict[str, None]] = {}
    for group in groups:
        for topic in group:
            triggers.setdefault(topic.name, {}).update(dict.fromkeys(topic.triggers))
    return tuple(ProtectedTopic.model_construct(name=n, triggers=list(t)) for n, t in triggers.items())
