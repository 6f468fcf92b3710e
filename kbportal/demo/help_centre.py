"""Fernbook's help articles, and the tickets that its customers send."""

import json
from datetime import timedelta

from django.utils import timezone

PRICING = "https://git.example.com/fernbook/handbook/pricing-model.md"
CALENDAR = "https://git.example.com/fernbook/app/docs/calendar-sync.md"

# Each has its id, title, text, sources, and the days since it was last reviewed.
ARTICLES: list[tuple[str, str, str, list[str], int]] = [
    (
        "plans",
        "Plans and prices",
        "Fernbook has three plans, billed monthly or yearly.\n\n| Plan | Staff calendars | Per month |\n"
        "| --- | --- | --- |\n| Solo | 1 | €12 |\n| Studio | up to 8 | €39 |\n| Chain | unlimited | €119 |\n\n"
        "Paying yearly costs the same as ten months.",
        [PRICING],
        5,
    ),
    (
        "change-plan",
        "Upgrading or downgrading your plan",
        "Open **Settings → Plan** and choose the new plan.\n\n- An upgrade starts at once, and you pay the "
        "difference for the rest of the period.\n- A downgrade starts at your next renewal.",
        [PRICING],
        5,
    ),
    (
        "sms-credits",
        "Buying SMS credits",
        "Text reminders use one credit for each 160 characters. Buy credits under **Settings → Messages** in "
        "packs of 500 for €20. Credits never expire.",
        [PRICING],
        9,
    ),
    (
        "trial",
        "How long the free trial lasts",
        "Every new account gets the Studio plan free for 21 days. We ask for no card until the trial ends.",
        [PRICING],
        9,
    ),
    (
        "refunds",
        "Getting a refund on your subscription",
        "We refund a yearly subscription in full within 30 days of the charge. Monthly subscriptions are not "
        "refunded, but you can cancel at any time.\n\nThe money reaches your card in 5 to 10 working days.",
        [],
        3,
    ),
    (
        "calendar-sync",
        "Syncing bookings with Google Calendar",
        "1. Open **Settings → Calendars**.\n2. Choose **Connect Google** and allow access.\n"
        "3. Pick the calendar that should receive your bookings.\n\nBookings sync every 15 minutes.",
        [CALENDAR],
        12,
    ),
    (
        "reminders",
        "Sending appointment reminders",
        "Clients get a reminder e-mail 24 hours before their appointment. Change the timing, or add a second "
        "reminder, under **Settings → Messages**.",
        [],
        20,
    ),
    (
        "export-clients",
        "Exporting your client list",
        "Open **Clients**, choose **Export**, and we e-mail you a CSV file within a few minutes. The download "
        "link works for 48 hours.",
        [],
        58,
    ),
    (
        "opening-hours",
        "Setting opening hours and holidays",
        "Set your weekly opening hours under **Settings → Availability**. To close for a holiday, drag across "
        "the days in the calendar and choose **Block time**.",
        [],
        71,
    ),
    (
        "embed",
        "Putting the booking widget on your website",
        "Copy the snippet from **Settings → Booking page → Embed** into your website's HTML. The widget takes "
        "the width of its container and needs at least 320 pixels.",
        [],
        40,
    ),
    (
        "no-shows",
        "Charging a fee for no-shows",
        "Turn on **Card required** for a service and set a fee. When a client does not come, mark the booking "
        "**No-show** within 72 hours and we charge their card.",
        [],
        2,
    ),
    (
        "fax",
        "Receiving your daily schedule by fax",
        "Add a fax number under **Settings → Messages**, and we send the day's schedule at 06:00.",
        [],
        15,
    ),
]

# Each has its label, message, and about how many arrive in a day.
TICKETS = [
    ("refund", "Can I get a refund on the yearly subscription I paid last week?", 7),
    ("reminders", "How do I change when the appointment reminder is sent to clients?", 11),
    ("calendar", "How can I sync my bookings with Google Calendar?", 5),
    ("website", "How do I put the booking widget on my website?", 8),
    ("no-shows", "A client did not come. Can I charge a no-show fee?", 6),
    ("availability", "How do I close for a holiday and change my opening hours?", 6),
    ("trial", "How long does the free trial last?", 2),
    ("gift cards", "Do you sell gift vouchers that people can redeem?", 4),
    ("accounting", "Is there a Xero or QuickBooks integration?", 2),
    ("waiting list", "Does the waiting list offer a freed slot to the next person?", 2),
]


def as_json_lines() -> bytes:
    today = timezone.now().date()
    rows = (
        {"id": key, "title": title, "text": text, "refs": refs, "last_reviewed": f"{today - timedelta(age)}"}
        for key, title, text, refs, age in ARTICLES
    )
    return "\n".join(map(json.dumps, rows)).encode()
