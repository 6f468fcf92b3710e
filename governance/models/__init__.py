from governance.models.access_log import AccessEntry
from governance.models.actors import Actor, Grant, OneTimeLink, Token
from governance.models.claims import Claim
from governance.models.events import Event, Note
from governance.models.evidence import ArtifactChange, Endorsement, Episode, ReportedVersion
from governance.models.jobs import Job
from governance.models.mail import Mailbox, PendingMail
from governance.models.relations import Approval, Link, PublicationVote, Tag
from governance.models.reports import DailyFigures, HistoryCheck
from governance.models.servings import Recall, Serving
from governance.models.spaces import PolicyVersion, Segment, Space
from governance.models.uploads import Upload, UploadFile, UploadLine
from governance.models.webhooks import Delivery, Webhook, WebhookSecret

__all__ = [
    "AccessEntry",
    "Actor",
    "Approval",
    "ArtifactChange",
    "Claim",
    "DailyFigures",
    "Delivery",
    "Endorsement",
    "Episode",
    "Event",
    "Grant",
    "HistoryCheck",
    "Job",
    "Link",
    "Mailbox",
    "Note",
    "OneTimeLink",
    "PendingMail",
    "PolicyVersion",
    "PublicationVote",
    "Recall",
    "ReportedVersion",
    "Segment",
    "Serving",
    "Space",
    "Tag",
    "Token",
    "Upload",
    "UploadFile",
    "UploadLine",
    "Webhook",
    "WebhookSecret",
]
