"""Proposals that meet what is known: one that each ruling has settled, and one that waits for each."""

from governance.actions import corrections
from governance.rules.submissions import Correction
from kbportal.demo.shorthand import article, decide, propose, who


def settled() -> None:
    old = propose("triage", "A class can take at most 30 participants.", topics=["bookings"])
    decide("omar", old)
    new = propose("changelog", "A class can take at most 60 participants.", topics=["bookings"])
    decide("lena", new, "replace", "Raised in release 4.5.", other=old.digest)

    embed = article("embed")
    narrower = propose("changelog", "The booking widget needs at least 280 pixels of width.")
    update = Correction(
        reason="Release 4.5 made the widget narrower.",
        changes={"statement": embed.statement.replace("320", "280")},
        merges=narrower.digest,
    )
    corrections.correct(embed.digest, update, by=who("omar"))

    repeat = propose("triage", "Reminder e-mails go to clients a day before the appointment.")
    decide("lena", repeat, "same_as", other=article("reminders").digest)

    rooms = propose("triage", "Two staff members cannot book the same room at once.", topics=["rooms"])
    decide("lena", rooms)
    shared = propose("consolidator", "Two staff members can book the same room at once.", topics=["rooms"])
    decide("omar", shared, "conflicts", "Engineering must say which is meant.", other=rooms.digest)


def waiting() -> None:
    decide("omar", propose("triage", "Support answers the chat until 18:00 on weekdays."))
    propose("changelog", "Support answers the chat until 20:00 on weekdays.")
    propose(
        "triage",
        "When a client does not come, mark the booking **No-show** within 48 hours and we charge their card.",
    )
    propose("consolidator", "The download link for a client export works for two days.")
    for agent, wording in (
        ("ledger", "Invoices are sent on the first day of each month."),
        ("triage", "On the first day of each month, invoices are sent."),
        ("consolidator", "Invoices are sent on the first day of every month."),
    ):
        propose(agent, wording, "billing")
