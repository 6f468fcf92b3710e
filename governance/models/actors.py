from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class Actor(AbstractBaseUser):
    class Kind(models.TextChoices):
        PERSON = "person"
        AGENT = "agent"
        IMPORTER = "importer"

    # Never changes: claim ids and the event chain are computed from it.
    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=8)
    # False for a suspended agent or a deactivated person.
    is_active = models.BooleanField(default=True)
    # Part of what a log-in is checked against, so that none comes back after a deactivation or a lapse.
    times_deactivated = models.IntegerField(default=0)
    email = models.EmailField(default="")
    wants_mail = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Who they are at the provider of single sign-on; blank unless they are linked.
    sso_issuer = models.CharField(max_length=1000, default="", db_default="")
    sso_subject = models.CharField(max_length=255, default="", db_default="")
    # When a linked person's log-ins and tokens stop working. Each sign-on moves it.
    lapses_at = models.DateTimeField(null=True)

    objects = BaseUserManager()
    USERNAME_FIELD = "name"

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("name"), name="actor_name_in_any_case"),
            models.UniqueConstraint(
                fields=["sso_issuer", "sso_subject"], condition=~models.Q(sso_subject=""), name="one_identity"
            ),
        ]

    @property
    def is_person(self) -> bool:
        return self.kind == Actor.Kind.PERSON

    @property
    def has_lapsed(self) -> bool:
        return self.lapses_at is not None and self.lapses_at <= timezone.now()

    @property
    def may_use_password(self) -> bool:
        """A linked person has none, so that their groups are applied at every log-in."""
        return settings.PASSWORDS and not self.sso_subject

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.times_deactivated}"


class Grant(models.Model):
    actor = models.ForeignKey(Actor, models.PROTECT, db_index=False, related_name="grants")
    space = models.ForeignKey("Space", models.PROTECT, related_name="grants")
    role = models.CharField(max_length=16)
    weight = models.FloatField(default=1)
    reads_episodes = models.BooleanField(default=False)
    # A removed grant gives no access, but keeps the weight of what its actor once said.
    removed = models.BooleanField(default=False)
    # The actor's newest token when this grant was last removed. Only later ones reach the space.
    tokens_after = models.BigIntegerField(default=0)
    # How much an agent stored on the last day on which it wrote here.
    stored_on = models.DateField(null=True)
    stored_bytes = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["actor", "space"], name="one_grant_a_space")]


class Token(models.Model):
    actor = models.ForeignKey(Actor, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    # Its limits: the groups of calls, with commas between, and one space. Blank and None are no limit.
    only = models.CharField(max_length=200, default="")
    space = models.ForeignKey("Space", models.PROTECT, null=True, db_index=False, related_name="+")


class OneTimeLink(models.Model):
    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        PASSWORD = "password"
        LOG_IN = "log_in"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=16)
    person = models.ForeignKey(Actor, models.PROTECT, null=True, related_name="+")
    # None for the operator.
    issuer = models.ForeignKey(Actor, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()
