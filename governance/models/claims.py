from collections.abc import Collection, Mapping
from typing import Any, Self, cast

from django.db import models
from django.db.models import Q
from django.utils import timezone

from governance.rules import etags, letter_pairs, states
from governance.rules.content import Freshness, Lesson, Proposal, digest_of, headline, is_publishable
from governance.rules.fields import Scope
from governance.rules.freshness import Clock, withheld_because
from governance.rules.history import in_utc
from governance.rules.states import State, Status

# The fields of a proposal that are stored under their own name and type.
PLAIN_CONTENT = (
    *("statement", "kind", "title", "key", "topics", "subject", "future_use", "refs", "episodes"),
    *("provenance", "limitations", "sensitivity", "audience", "session", "shared_with"),
    *("related", "conflicts_with", "depends_on"),
)
# What lists and recomputation leave in the database, because each can be large.
LONG_TEXT = ("statement", "title", "subject", "future_use", "provenance", "limitations", "lesson", "marks")
# What an action may change, and its event vouches for.
VOUCHED = ("status", "approved", "live", "last_reviewed", "for_customers", "kept_internal", "expires_at")
# With OR, because SQLite does not match a partial index to an IN with parameters.
LIVE_NOTE = Q(live=True) & (Q(audience="session") | Q(audience="agent"))


class Claim(models.Model):
    # The `VOUCHED` fields as they were read, or last vouched for. Empty for a new claim.
    as_read: Mapping[str, Any] = {}

    # The id that callers see.
    digest = models.CharField(max_length=64, unique=True)
    space = models.ForeignKey("Space", models.PROTECT, related_name="claims")
    segment = models.CharField(max_length=128, default="")
    author = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="claims")
    editor = models.ForeignKey("Actor", models.PROTECT, null=True, db_index=False, related_name="+")
    predecessor = models.ForeignKey("self", models.PROTECT, null=True, db_index=False, related_name="+")
    # The digest of the first claim in its line of succession.
    line = models.CharField(max_length=64)
    created_at = models.DateTimeField()
    observed_at = models.DateTimeField()
    # Of the article as its file gave it; blank unless imported.
    import_digest = models.CharField(max_length=64, default="")
    # The source that imported it, or the claim that it corrects. Version 0.1.0 recorded none.
    import_source = models.TextField(null=True)  # noqa: DJ001 (SQLite adds only such a column without a rewrite)
    # When its page's site takes it down.
    expires_at = models.DateTimeField(null=True)
    # The title, refs and key that its id was made from, once an import or a replacing has given it others.
    as_proposed = models.JSONField(null=True)
    borrows_episodes = models.BooleanField(default=False)

    # What has happened to it. Actions write these.
    status = models.CharField(max_length=8, default=Status.PENDING)
    approved = models.BooleanField(default=False)
    self_approved = models.BooleanField(default=False)
    protected = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)
    retirement_requested = models.BooleanField(default=False)
    # Once it is approved: whether people have published it. Until then: whether it asks for that.
    for_customers = models.BooleanField(default=False, db_default=False)
    # It was asked for after the proposal, or has votes short of its quorum.
    publication_requested = models.BooleanField(default=False, db_default=False)
    # A reviewer unpublished it or declined to publish it, which no import or agent may undo.
    kept_internal = models.BooleanField(default=False, db_default=False)
    redacted = models.BooleanField(default=False)
    # An import found this text gone from its source.
    left_source = models.BooleanField(default=False)
    # People approved, rejected or revoked it, so a look-alike may not slip in by policy.
    judged = models.BooleanField(default=False)
    superseded_by = models.ForeignKey("self", models.PROTECT, null=True, db_index=False, related_name="+")
    # How a ruling closed it as a proposal, short of rejecting it: one of `ClosedAs`.
    closed_as = models.CharField(max_length=12, default="", db_default="")
    # The claim of another line that its approvers named for it to end.
    replaces = models.ForeignKey("self", models.PROTECT, null=True, db_index=False, related_name="+")
    # For a correction: the proposal that it takes in.
    merges = models.ForeignKey("self", models.PROTECT, null=True, db_index=False, related_name="+")
    # Shared by proposals that say the same, which wait as one row. It is the id of the first.
    duplicate_group = models.BigIntegerField(null=True)
    deferred_until = models.DateTimeField(null=True)
    last_reviewed = models.DateTimeField(null=True)
    # When it last stopped being live or was closed; its dependants are in doubt from then.
    fell_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey("Actor", models.PROTECT, null=True, db_index=False, related_name="+")
    decided_at = models.DateTimeField(null=True)
    # When the resolver last wanted it and had to abstain.
    withheld_at = models.DateTimeField(null=True)
    times_asked = models.BigIntegerField(default=0)
    # Its place within its lane, highest first.
    harm = models.SmallIntegerField(default=0, db_default=0)
    # The number of the latest event that bears on a decision about it, whichever claim that event is about.
    last_change = models.BigIntegerField(null=True)

    # What follows from that by the rules. Only `actions.derived` writes these.
    live = models.BooleanField(default=False)
    reach = models.SmallIntegerField(default=0)
    lane = models.SmallIntegerField(null=True)
    settled_state = models.CharField(max_length=12)
    next_state_at = models.DateTimeField(null=True)
    next_state = models.CharField(max_length=12, default="")
    confidence = models.FloatField(default=0.5)
    corroborations = models.IntegerField(default=0)
    contradictions = models.IntegerField(default=0)
    approvals = models.IntegerField(default=0)
    last_confirmed = models.DateTimeField()
    horizon_days = models.IntegerField(null=True)
    doubted_at = models.DateTimeField(null=True)
    # Set while a change or a fallen premise is newer than its last review, or else its last confirmation.
    doubting_change = models.ForeignKey(
        "ArtifactChange", models.PROTECT, null=True, db_index=False, related_name="+"
    )
    doubting_premise = models.ForeignKey("self", models.PROTECT, null=True, db_index=False, related_name="+")
    # For a live, approved claim: when it belongs on the reviewers' stale list.
    needs_review_at = models.DateTimeField(null=True)

    # Its content, which only redaction changes. Long text comes last: SQLite reads a row from its start.
    kind = models.CharField(max_length=12)
    epistemic_status = models.CharField(max_length=12, default="")
    sensitivity = models.CharField(max_length=12)
    audience = models.CharField(max_length=12)
    freshness_mode = models.CharField(max_length=16)
    freshness_days = models.IntegerField(null=True)
    fingerprint = models.CharField(max_length=32)
    session = models.TextField(default="")
    reviewer = models.CharField(max_length=64, default="")
    key = models.TextField(default="")
    headline = models.TextField()
    # See `rules.letter_pairs`. Null rules no search out.
    headline_pairs_1 = models.BigIntegerField(null=True)
    headline_pairs_2 = models.BigIntegerField(null=True)
    headline_pairs_3 = models.BigIntegerField(null=True)
    # Pairs of a cause and its explanation.
    queued_because = models.JSONField(default=list)
    decision_basis = models.TextField(default="")
    topics = models.JSONField(default=list)
    shared_with = models.JSONField(default=list)
    refs = models.JSONField(default=list)
    episodes = models.JSONField(default=list)
    related = models.JSONField(default=list)
    conflicts_with = models.JSONField(default=list)
    depends_on = models.JSONField(default=list)
    marks = models.JSONField(default=list)
    lesson = models.JSONField(null=True)
    title = models.TextField(default="")
    subject = models.TextField(default="")
    future_use = models.TextField(default="")
    provenance = models.TextField(default="")
    limitations = models.TextField(default="")
    freshness_rationale = models.TextField(default="")
    statement = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["line"], condition=Q(live=True), name="one_live_claim_a_line")
        ]
        indexes = [
            models.Index(fields=["line"], name="claim_line"),
            models.Index(fields=["fingerprint"], name="claim_wording"),
            models.Index(fields=["space", "segment", "key"], name="claim_key"),
            models.Index(fields=["space", "settled_state", "id"], name="claim_state"),
            models.Index(fields=["space", "author", "id"], name="claim_by_author"),
            models.Index(fields=["space", "segment", "id"], name="claim_by_segment"),
            models.Index(fields=["space", "reach", "segment"], name="claim_reach"),
            models.Index(fields=["space", "judged"], condition=Q(judged=True), name="claim_judged"),
            models.Index(fields=["author", "space", "status", "approved"], name="claim_author"),
            # In the queue's order, and with the headline, so that searching it reads no rows.
            models.Index(
                fields=["space", "lane", "-harm", "id", *letter_pairs.COLUMNS, "headline"],
                condition=Q(lane__isnull=False),
                name="claim_lane",
            ),
            models.Index(
                fields=["duplicate_group", "id"],
                condition=Q(duplicate_group__isnull=False),
                name="claim_group",
            ),
            models.Index(fields=["merges"], condition=Q(merges__isnull=False), name="claim_merges"),
            models.Index(
                fields=["space", "next_state_at"],
                condition=Q(next_state_at__isnull=False),
                name="claim_next_state",
            ),
            models.Index(
                fields=["space", "needs_review_at"],
                condition=Q(needs_review_at__isnull=False),
                name="claim_needs_review",
            ),
            models.Index(
                fields=["space", "doubting_change"],
                condition=Q(doubting_change__isnull=False),
                name="claim_doubting_change",
            ),
            models.Index(
                fields=["space", "doubting_premise"],
                condition=Q(doubting_premise__isnull=False),
                name="claim_doubting_premise",
            ),
            models.Index(fields=["space", "times_asked"], condition=Q(times_asked__gt=0), name="claim_asked"),
            models.Index(fields=["author", "space", "live"], condition=LIVE_NOTE, name="claim_live_note"),
            models.Index(
                fields=["space", "import_source", "segment"],
                condition=Q(import_source__isnull=False),
                name="claim_import_source",
            ),
            models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="claim_expiry"),
        ]

    @classmethod
    def from_db(
        cls, db: str | None, field_names: Collection[str], values: Collection[Any], **more: Any
    ) -> Self:
        claim = super().from_db(db, field_names, values, **more)
        claim.keep_as_read()
        return claim

    def keep_as_read(self) -> None:
        loaded = self.__dict__
        self.as_read = {name: loaded[name] for name in VOUCHED if name in loaded}

    @property
    def scope(self) -> str:
        return str(Scope(self.space.name, self.segment))

    @property
    def state(self) -> State:
        return states.current_state(self.settled_state, self.next_state_at, self.next_state, timezone.now())

    @property
    def shown_state(self) -> State | states.ClosedAs:
        """For people, to whom "rejected" would misdescribe a proposal that was edited and approved."""
        is_edited = self.state == State.REJECTED and self.closed_as == states.ClosedAs.EDITED
        return states.ClosedAs.EDITED if is_edited else self.state

    @property
    def publishable(self) -> bool:
        return is_publishable(self.sensitivity, self.audience)

    @property
    def published(self) -> bool:
        return self.live and self.approved and self.for_customers

    @property
    def etag(self) -> str:
        return etags.etag(self.digest, self.last_change)

    @property
    def is_undated(self) -> bool:
        """An import that gives no date is dated when it ran, which is not when anybody saw it to be true."""
        return bool(self.import_digest) and self.observed_at == self.created_at

    @property
    def pending(self) -> bool:
        return self.status == Status.PENDING

    @property
    def outcome(self) -> dict[str, str | bool | None]:
        """What each of its events vouches for, so that a row edited by hand shows."""
        key = [self.key] if "key" in (self.as_proposed or {}) else []
        labels = {} if self.as_proposed is None else {"labels": digest_of([self.title, self.refs, *key])}
        flags = {"approved": self.approved, "live": self.live, "for_customers": self.for_customers}
        limits = {"kept_internal": self.kept_internal, "expires_at": in_utc(self.expires_at)}
        return {"status": str(self.status), **flags, **limits, **labels}

    @property
    def dates(self) -> dict[str, str | None]:
        """What the events that set them also vouch for: its freshness counts from these."""
        return {"observed_at": in_utc(self.observed_at), "last_reviewed": in_utc(self.last_reviewed)}

    @property
    def facts(self) -> states.Facts:
        return states.Facts(
            status=self.status,
            approved=self.approved,
            retired=self.retired,
            superseded=self.superseded_by_id is not None,
            kept_elsewhere=self.closed_as in (states.ClosedAs.DUPLICATE, states.ClosedAs.MERGED),
            is_replacement=self.predecessor_id is not None,
            disputed=self.contradictions > 0,
            deferred_until=self.deferred_until,
            confirmed=self.confirmed,
        )

    @property
    def confirmed(self) -> Clock:
        return Clock(self.last_confirmed, self.horizon_days, self.doubted_at)

    @property
    def reviewed(self) -> Clock | None:
        return Clock(self.last_reviewed, self.horizon_days, self.doubted_at) if self.last_reviewed else None

    @property
    def needs_reconfirming(self) -> bool:
        """The resolver would withhold it even with no dispute."""
        reviewed = self.reviewed if self.live else None
        return bool(reviewed and withheld_because(False, self.freshness_mode, reviewed, timezone.now()))

    @property
    def segments(self) -> tuple[str, ...]:
        """The segments whose policies it answers to: until it is approved, also those of what it replaces."""
        if self.approved:
            return (self.segment,)
        predecessor = self.predecessor
        segments = tuple(claim.segment for claim in (self, predecessor, self.replaces, self.merges) if claim)
        if not predecessor or self.live or predecessor.live:
            return segments
        # A revision of a draft still replaces the line's live claim, whose quorum two steps must not escape.
        holder = Claim.objects.filter(line=self.line, live=True).values_list("segment", flat=True)
        return (*segments, *holder)

    @property
    def content(self) -> Proposal:
        """The proposal as it was stored."""
        return Proposal.model_construct(
            **{name: getattr(self, name) for name in PLAIN_CONTENT},
            scope=self.scope,
            epistemic_status=cast(Any, self.epistemic_status or None),
            lesson=Lesson.model_construct(**self.lesson) if self.lesson else None,
            freshness=Freshness.model_construct(
                mode=cast(Any, self.freshness_mode),
                days=self.freshness_days,
                rationale=self.freshness_rationale,
            ),
            observed_at=self.observed_at,
            reviewer=self.reviewer or None,
            supersedes=self.predecessor.digest if self.predecessor else None,
        )

    @staticmethod
    def columns(proposal: Proposal) -> Mapping[str, Any]:
        return {
            **{name: getattr(proposal, name) for name in PLAIN_CONTENT},
            "epistemic_status": proposal.epistemic_status or "",
            "lesson": proposal.lesson and proposal.lesson.model_dump(),
            "freshness_mode": proposal.freshness.mode,
            "freshness_days": proposal.freshness.days,
            "freshness_rationale": proposal.freshness.rationale,
            "reviewer": proposal.reviewer or "",
            **letter_pairs.bits_of(headline(proposal)),
        }
