"""The types and limits of what callers send, the same in every interface."""

import re
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from governance.errors import Invalid, SecretDetected, refusal_from
from governance.rules.screening import find_secret

KIB = 1024
MAX_REQUEST_BYTES = 2 * KIB * KIB
MAX_STATEMENT_BYTES = 512 * KIB
MAX_TEXT_BYTES = 64 * KIB
MAX_TOPICS = 32
MAX_REFS = 100
SHORT_ID_LENGTH = 12
MAX_KEYS_CHECKED = 100
MAX_DAYS = 36_500
CLOCK_SKEW = timedelta(minutes=5)

NAME = r"[^\W_][\w.@+-]{0,63}"
SEGMENT = r"[^\W_][\w.:@+-]{0,127}"
SCOPE = re.compile(rf"({NAME})(?:/({SEGMENT}))?")


class Scope(NamedTuple):
    space: str
    segment: str = ""

    @classmethod
    def parse(cls, text: str) -> "Scope":
        match = SCOPE.fullmatch(text)
        if not match:
            raise Invalid.about("scope", SCOPE_HELP)
        return cls(match[1], match[2] or "")

    def __str__(self) -> str:
        return f"{self.space}/{self.segment}" if self.segment else self.space


SCOPE_HELP = "Write it as space or space/segment, each of letters, digits and . _ - @ +"
SECRET_HELP = "Holds {kind}. Nothing was stored: take it out, and rotate it if it is real"


def _storable(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            raise ValueError("Holds half of a surrogate pair, which is not valid Unicode") from None
        if size > limit:
            raise PydanticCustomError("too_large", "At most {kib} KiB", {"kib": limit // KIB})
        if "\0" in text:
            raise ValueError("Holds a NUL character; remove it")
        return text

    return AfterValidator(check)


def _filled(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("Must not be blank")
    return text


def _matching(pattern: str, advice: str) -> AfterValidator:
    compiled = re.compile(pattern)

    def check(text: str) -> str:
        if not compiled.fullmatch(text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def _topic(text: str) -> str:
    topic = "/".join(filter(None, (" ".join(part.split()) for part in text.casefold().split("/"))))
    # Folding would disguise a credential from the screening that follows.
    if topic != text and (kind := find_secret(text)):
        raise PydanticCustomError("secret_detected", SECRET_HELP, {"kind": kind})
    return _filled(topic)


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value.upper()) if isinstance(value, str) else value
    except ValueError:
        moment = None
    if not isinstance(moment, datetime) or moment.tzinfo is None or not 1900 <= moment.year < 3000:
        raise ValueError("Write an RFC 3339 time with its zone, such as 2027-01-02T09:30:00Z")
    return moment.astimezone(UTC)


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))


Text = Annotated[str, _storable(MAX_TEXT_BYTES)]
FilledText = Annotated[Text, AfterValidator(_filled)]
Statement = Annotated[str, _storable(MAX_STATEMENT_BYTES), AfterValidator(_filled)]
# Keys and sessions are looked up by index, and PostgreSQL bounds the size of an index entry.
Identifier = Annotated[str, _storable(KIB)]
Name = Annotated[str, _matching(NAME, "Use up to 64 letters, digits and . _ - @ +")]
ScopeName = Annotated[
    str,
    _matching(SCOPE.pattern, SCOPE_HELP),
    Field(description="space or space/segment", examples=["support"]),
]
ClaimId = Annotated[
    str,
    _matching(
        f"[0-9a-f]{{{SHORT_ID_LENGTH},64}}",
        f"A claim id is 64 hexadecimal digits, of which the first {SHORT_ID_LENGTH} will do",
    ),
]
Topic = Annotated[Identifier, AfterValidator(_topic)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Days = Annotated[int, Field(ge=1, le=MAX_DAYS)]
Topics = Annotated[list[Topic], Field(max_length=MAX_TOPICS), AfterValidator(_distinct)]
Refs = Annotated[list[FilledText], Field(max_length=MAX_REFS), AfterValidator(_distinct)]
EpisodeIds = Annotated[list[Identifier], Field(max_length=MAX_REFS), AfterValidator(_distinct)]
ClaimIds = Annotated[list[ClaimId], Field(max_length=MAX_REFS), AfterValidator(_distinct)]
Names = Annotated[list[Name], Field(max_length=MAX_REFS), AfterValidator(_distinct)]


class Strict(BaseModel):
    """No type is coerced and no unknown key is let through."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _skip_surplus_keys(cls, data: Any) -> Any:
        """The first few unknown keys are enough to refuse a body, and an error for each of the rest is costly."""
        if isinstance(data, dict) and len(data) > MAX_KEYS_CHECKED:
            known = {name: data[name] for name in cls.model_fields if name in data}
            return dict(islice(data.items(), MAX_KEYS_CHECKED)) | known
        return data

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise refusal_from(error) from None

    def texts(self) -> dict[str, str]:
        """Every string that was sent, by its field's path."""
        return dict(_strings("", self.model_dump(exclude_defaults=True)))

    def refuse_secrets(self) -> None:
        for field, text in self.texts().items():
            if kind := find_secret(text):
                raise SecretDetected.about(field, SECRET_HELP.format(kind=kind))


class Input(Strict):
    """A null stands for a field left out, as many clients cannot help sending it."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict) and None in data.values():
            data = data.copy()
            for name in cls.model_fields:
                if data.get(name, ...) is None:
                    del data[name]
        return data


def _strings(path: str, value: object) -> list[tuple[str, str]]:
    if isinstance(value, str):
        return [(path, value)]
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, part in parts for found in _strings(f"{path}.{key}" if path else str(key), part)]


def not_in_future(field: str, moment: datetime | None, now: datetime) -> datetime:
    if moment and moment > now + CLOCK_SKEW:
        raise Invalid.about(field, "Lies in the future; check the sender's clock")
    return min(moment or now, now)
