"""What callers send besides proposals and policy."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from governance.errors import Invalid
from governance.rules.fields import (
    ClaimId,
    EpisodeIds,
    FilledText,
    Identifier,
    Input,
    Moment,
    Name,
    Refs,
    ScopeName,
    Text,
)

EpisodeKind = Literal["observation", "outcome", "correction", "surprise"]
Verdict = Literal[
    "approve",
    "reject",
    "defer",
    "reconfirm",
    "uphold",
    "revoke",
    "replace",
    "same_as",
    "conflicts",
    "publish",
    "unpublish",
]
WITH_ANOTHER = ("replace", "same_as", "conflicts")
Position = Literal["corroborate", "contradict", "withdraw"]
SeenEtag = Annotated[
    FilledText | None,
    Field(description="The claim's etag as you read it; if it has changed since, the reply is 409"),
]
MergedId = Annotated[
    ClaimId | None, Field(description="A waiting proposal that this takes in, and so closes")
]


class Observation(Input):
    scope: ScopeName
    kind: EpisodeKind
    content: FilledText = Field(description="What happened, in words")
    refs: Refs = Field([], description="URIs of the artifacts involved")


class Stance(Input):
    verdict: Position
    basis: FilledText = Field(description="What you saw, in words")
    refs: Refs = Field([], description="URIs of your evidence")
    episodes: EpisodeIds = Field([], description="Ids of episodes that are your evidence")
    method: Text = Field("", description="How you checked")
    rival: ClaimId | None = Field(None, description="With contradict: the claim that is right instead")

    @model_validator(mode="after")
    def _rival_needs_an_objection(self) -> Self:
        if self.rival and self.verdict != "contradict":
            raise ValueError("Name a rival only with the verdict contradict")
        return self


class Review(Input):
    verdict: Verdict
    basis: Text = Field("", description="Why; needed unless you approve, publish or name an other")
    until: Moment | None = Field(None, description="With defer: when it returns; a week by default")
    other: ClaimId | None = Field(None, description="With replace, same_as and conflicts: the live claim")
    for_customers: bool | None = Field(
        None,
        description="With approve and replace: whether it may be quoted to customers. By default, as it asks",
    )
    seen: SeenEtag = None
    other_seen: FilledText | None = Field(None, description="As seen, for the other claim")

    def check_complete(self) -> None:
        if bool(self.other) != (self.verdict in WITH_ANOTHER):
            raise Invalid.about("other", "Give it with replace, same_as or conflicts, and only with those")
        if self.verdict not in ("approve", "publish") and not self.other and not self.basis.strip():
            raise Invalid.about("basis", f"Say why you {self.verdict} it; the proposer will read this")
        if self.until and self.verdict != "defer":
            raise Invalid.about("until", "Give it only with the verdict defer")
        if self.for_customers is not None and self.verdict not in ("approve", "replace"):
            raise Invalid.about(
                "for_customers", "Give it only with approve or replace; later, use publish or unpublish"
            )


class Reason(Input):
    reason: FilledText


class Comment(Input):
    text: FilledText
    to: Name | None = Field(None, description="Whom a reviewer asks: an objector, or by default the author")


class ChangeReport(Input):
    scope: ScopeName
    uri: FilledText | None = Field(None, description="As claims have it in refs")
    uris: Refs = []
    changed_at: Moment | None = Field(None, description="In RFC 3339; now by default")
    version: Identifier = Field(
        "", description="Such as a commit id; a repeat with the same one changes nothing"
    )

    @model_validator(mode="after")
    def _names_an_artifact(self) -> Self:
        if not self.uri and not self.uris:
            raise ValueError("Name what changed in uri or uris")
        return self

    @property
    def every_uri(self) -> list[str]:
        return list(dict.fromkeys([*self.uris, *filter(None, [self.uri])]))


class Correction(Reason):
    """`changes` holds the proposal's fields that differ; a null clears one."""

    changes: Annotated[dict[str, Any], Field(min_length=1)]
    seen: SeenEtag = None
    merges: MergedId = None

    @classmethod
    def from_flat(cls, body: dict[str, Any]) -> "Correction":
        own = {name: body.get(name) for name in ("reason", "seen", "merges")}
        changes = {name: value for name, value in body.items() if name not in own}
        if not changes:
            raise Invalid("Send the fields that change beside the reason")
        if "supersedes" in changes:
            raise Invalid.about("supersedes", "A correction always supersedes the claim it corrects")
        return cls.parse({**own, "changes": changes})
