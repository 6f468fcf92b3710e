"""An ordinary day: agents note what they learn, reviewers catch up now and then, and tickets arrive."""

import random

from governance.actions import reports, servings, upkeep
from governance.models import Claim
from governance.rules.fields import Scope
from kbportal.demo import shorthand
from kbportal.demo.help_centre import TICKETS
from retrieval.index import indexing
from retrieval.resolver import resolver, tallies

REVIEW_DAYS = (36, 31, 24, 17, 10)
# Each has its author, segment, topic and statement. One arrives each day.
NOTES = [
    ("triage", "", "bookings", "A recurring booking can repeat at most 52 times."),
    ("ledger", "billing", "invoices", "Invoices are issued at 02:00 UTC on the renewal date."),
    ("triage", "mobile", "notifications", "On Android, battery saver can delay booking alerts by an hour."),
    ("ledger", "billing", "payments", "A failed card payment is retried after 1, 3 and 7 days."),
    ("changelog", "", "bookings", "Group classes hold up to 60 attendees since release 4.2."),
    ("ledger", "billing", "tax", "A VAT number added today does not change invoices already issued."),
    ("triage", "", "privacy", "A client's request to erase their personal data goes to the studio first."),
    ("ledger", "billing", "payouts", "Payouts to a new bank account are held for three working days."),
    ("triage", "", "e-mail", "Confirmations sent to iCloud addresses often land in Junk."),
    ("ledger", "billing", "discounts", "Registered charities get 30% off any plan."),
    ("changelog", "mobile", "releases", "The iPad app shows the week view from version 4.3."),
    ("ledger", "billing", "payments", "SEPA debits take up to five working days to clear."),
    ("triage", "", "security", "Support never asks a customer for their password, even to reproduce a bug."),
    ("ledger", "billing", "invoices", "A purchase order number can be added to an invoice for 60 days."),
    ("triage", "", "waiting list", "The waiting list offers a freed slot to the next person for two hours."),
    ("ledger", "billing", "currency", "An account's currency cannot change after its first charge."),
    ("changelog", "", "bookings", "Buffer time between appointments is set per service, not per person."),
    ("ledger", "billing", "payments", "An account is paused 14 days after the last failed payment."),
    ("triage", "mobile", "offline", "Offline, the mobile app shows today's bookings but cannot edit them."),
    ("ledger", "billing", "payouts", "Tips are paid out with the booking they belong to, with no fee."),
    ("triage", "", "legal", "Questions about a custom contract go to Lena, never to the bot."),
    ("ledger", "billing", "chargebacks", "A chargeback costs the studio €15 unless the bank rules for it."),
    ("changelog", "", "languages", "The booking page is available in Dutch and Polish since release 4.4."),
    ("ledger", "billing", "tax", "Swiss studios are invoiced in francs, with 8.1% VAT."),
    ("triage", "", "time zones", "Clients see times in their own zone; staff see the studio's."),
    ("ledger", "billing", "discounts", "Referral credit is applied before tax and lapses after a year."),
    ("triage", "", "imports", "A client import fails when the CSV has two columns named Phone."),
    ("ledger", "billing", "invoices", "Chain accounts can ask for one invoice for each location."),
    ("changelog", "mobile", "releases", "Version 4.5 of the mobile app needs iOS 17 or Android 12."),
    ("ledger", "billing", "payments", "Apple Pay works on the booking page, but not inside the widget."),
    ("triage", "", "rooms", "A room can be double-booked when two services share it under different names."),
    ("ledger", "billing", "payouts", "The smallest payout is €10; less is carried over to the next week."),
    ("triage", "", "staff", "Removing a staff member keeps their past bookings in reports."),
    ("ledger", "billing", "plans", "Seasonal studios can pause a subscription for three months a year."),
    ("changelog", "", "reports", "The occupancy report leaves out blocked time since release 4.6."),
    ("ledger", "billing", "invoices", "Credit notes are numbered apart from invoices, starting with CN."),
]


class DailyWork:
    def __init__(self) -> None:
        self._notes = iter(NOTES)
        self._waiting: list[Claim] = []
        self._answers: dict[str, resolver.Answer] = {}
        self._chance = random.Random(4)

    def day(self, days_ago: int) -> None:
        if days_ago in REVIEW_DAYS:
            self._catch_up()
        if note := next(self._notes, None):
            author, segment, topic, statement = note
            claim = shorthand.propose(author, statement, segment, topics=[topic], subject=topic.capitalize())
            self._waiting += [claim] if claim.pending else []
        list(upkeep.record_state_changes())
        self._answer_tickets(afresh=not self._answers or days_ago in (20, 6, 3, 0))
        list(reports.record_figures())

    def _catch_up(self) -> None:
        for claim in self._waiting[:-1]:
            if shorthand.decide("omar", claim).pending:
                shorthand.decide("lena", claim)
        del self._waiting[:-1]

    def _answer_tickets(self, *, afresh: bool) -> None:
        """The same questions come every day, so each is matched only when the articles have changed."""
        caller = shorthand.who("helpdesk")
        if afresh:
            indexing.index_all()
        for label, body, usual in TICKETS:
            if afresh:
                searches = resolver.RoutedRequest(label=label, body=body).searches
                self._answers[label] = resolver.choose(caller, Scope(shorthand.SPACE), searches)
            for _ in range(self._chance.randint(usual // 2, usual + 2)):
                resolver.count(
                    caller.id, caller.membership(shorthand.SPACE).space_id, label, self._answers[label]
                )
        tallies.flush()
        servings.flush()
