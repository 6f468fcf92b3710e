from governance.models.actors import Actor, Grant, OneTimeLink, Token
from governance.models.claims import Approval, Claim, IndexDebt, Link, Tag
from governance.models.events import Event, Note
from governance.models.evidence import ArtifactChange, Endorsement, Episode
from governance.models.spaces import PolicyVersion, Segment, Space

__all__ = [
    "Actor",
    "Approval",
    "ArtifactChange",
    "Claim",
    "Endorsement",
    "Episode",
    "Event",
    "Grant",
    "IndexDebt",
    "Link",
    "Note",
    "OneTimeLink",
    "PolicyVersion",
    "Segment",
    "Space",
    "Tag",
    "Token",
]
