from django.db import models


class AccessEntry(models.Model):
    """A log-in, a failed one or a change to a credential: one row for each space that it concerned at the time.

    These are kept apart from the history, which cannot be trimmed and which strangers must not be able to add to.
    """

    class Kind(models.TextChoices):
        LOGGED_IN = "logged_in", "Logged in"
        FAILED = "failed", "Failed to log in"
        TOKEN_ISSUED = "token_issued", "Token made"
        TOKEN_REVOKED = "token_revoked", "Token revoked"
        LINKED = "linked", "Single sign-on linked"
        UNLINKED = "unlinked", "Single sign-on unlinked"

    at = models.DateTimeField(db_index=True)
    kind = models.CharField(max_length=16)
    # None if it concerns no member of any space. Only the operator reads those.
    space = models.ForeignKey("Space", models.PROTECT, null=True, db_index=False, related_name="+")
    actor = models.ForeignKey("Actor", models.PROTECT, null=True, db_index=False, related_name="+")
    detail = models.CharField(max_length=300)
    address = models.CharField(max_length=64)

    class Meta:
        indexes = [
            models.Index(fields=["space", "id"], name="access_by_space"),
            models.Index(fields=["space", "actor", "kind", "id"], name="access_by_member"),
        ]

    @property
    def label(self) -> str:
        return self.Kind(self.kind).label
