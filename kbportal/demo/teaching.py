"""What customers asked lately: some already taught, some to check, and one subject that no article covers."""

from governance.rules.fields import Scope
from kbportal.demo import shorthand
from retrieval.resolver import resolver, tallies
from retrieval.teaching import examples, feedback

TAUGHT = {
    "Can the texts go out two days ahead?": "reminders",
    "My clients say they get no message before their class": "reminders",
    "Somebody did not turn up, can I keep their money?": "no-shows",
    "Can I bill people who skip their appointment?": "no-shows",
    "We are shut next week, how do I stop bookings?": "opening-hours",
    "How do I block out Christmas?": "opening-hours",
    "Does it work with Squarespace?": "embed",
    "I want my money back": "refunds",
    "How do I refund one of my own clients?": None,
    "Can I refund a client who cancelled?": None,
    "Can I get all my customers in a spreadsheet?": "export-clients",
    "Are you hiring?": None,
}
ASKED = [
    "Can I sell gift vouchers for my studio?",
    "How does a client redeem a gift voucher?",
    "Do gift vouchers expire?",
    "Can people buy a gift card from us?",
    "Can I connect Xero?",
    "Does it sync with Outlook?",
    "Hi,\n\nHow do I move to the cheaper plan? Ring me on 0161 496 0123.\n\nThanks,\nJo",
    "My appointments are missing from the calendar on my phone",
    "Can I import my client list from another app?",
    "We close for the summer. How do I tell the booking page?",
]
REPORTED = (
    "Can I import my client list from another app?",
    "They want to bring clients in, not take them out.",
)


def create(admin: str) -> None:
    shorthand.set_policy(admin, keep_questions_days=30)
    pairs = [examples.Pair(question=question, article=article) for question, article in TAUGHT.items()]
    examples.teach(examples.Teaching(scope=shorthand.SPACE, examples=pairs), by=shorthand.who("omar"))
    helpdesk = shorthand.who("helpdesk")
    answers = {
        body: resolver.resolve(helpdesk, Scope(shorthand.SPACE), resolver.RoutedRequest(body=body))
        for body in ASKED
    }
    tallies.flush()
    body, note = REPORTED
    served = article.row.digest if (article := answers[body].article) else None
    feedback.give(
        feedback.Report(scope=shorthand.SPACE, body=body, served=served, verdict="wrong", note=note),
        by=helpdesk,
    )
