"""Six weeks in the life of a support team, which leave something in every queue and every state."""

from datetime import timedelta

import time_machine
from django.utils import timezone

from governance.actions import corrections, members, reports, retirements, tokens
from governance.actions.imports import Importer
from governance.models import Space
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.fields import Scope
from governance.rules.submissions import Correction, Reason
from kbportal.demo import help_centre, rulings, shorthand
from kbportal.demo.daily import DailyWork
from kbportal.demo.shorthand import SPACE, article, decide, endorse, observe, propose, say, who
from kbportal.importing.loading import load
from kbportal.importing.reading import read_upload
from retrieval.index import indexing

ADMIN = "maya"
AGENTS = ("triage", "ledger", "changelog", "consolidator", "crawler", "helpdesk")
TICKET = "https://desk.example.com/tickets/"


def create() -> None:
    daily = DailyWork()
    events = {
        38: _founding,
        33: _a_crawler_misbehaves,
        27: _a_correction,
        21: _refunds_are_protected,
        12: rulings.settled,
        8: _loose_ends,
        6: _pricing_changes,
        3: _disputes,
        2: _proposals_with_a_past,
        1: rulings.waiting,
        0: _this_morning,
    }
    present = timezone.now()
    for days_ago in range(max(events), -1, -1):
        with time_machine.travel(present - timedelta(days=days_ago, hours=3)):
            if days_ago in events:
                events[days_ago]()
            if days_ago:
                daily.day(days_ago)
    daily.day(0)
    indexing.index_all()
    for space in Space.objects.all():
        reports.check_history(space.id)


def _founding() -> None:
    members.add_space(SPACE, by=OPERATOR)
    for name, role in shorthand.PEOPLE.items():
        person = members.Member.parse({"name": name, "kind": "person", "space": SPACE, "role": role})
        members.grant(person, by=OPERATOR if name == ADMIN else who(ADMIN))
    for name in AGENTS:
        agent = members.Member(
            name=name,
            kind="agent",
            space=SPACE,
            role="reader" if name == "helpdesk" else "contributor",
            weight=0.5 if name == "crawler" else 1,
            reads_episodes=name == "consolidator",
        )
        members.grant(agent, by=who(ADMIN))
        tokens.issue_token(name, "Production", by=who(ADMIN))
    shorthand.set_policy(ADMIN, mode="auto")
    shorthand.set_policy(ADMIN, "billing", mode="review", required_approvals=2)
    importer = Importer(Scope(SPACE), who(ADMIN), caller_named(ADMIN, "import"), source="help-centre")
    list(load(read_upload("help-centre.jsonl", help_centre.as_json_lines()), importer))


def _a_crawler_misbehaves() -> None:
    for statement in (
        "Fernbook is free for ever for yoga teachers.",
        "Phone support is open around the clock.",
        "Every plan includes unlimited text messages.",
    ):
        claim = propose("crawler", statement, provenance="A review site", epistemic_status="inferred")
        decide("lena", claim, "reject", "This comes from a third-party page, and is not true.")
    propose("crawler", "Most studios go live within a weekend.", provenance="A blog comment")
    members.set_active("crawler", False, by=who(ADMIN))


def _a_correction() -> None:
    first = propose("triage", "Deleted bookings can be restored for 14 days.", topics=["bookings"])
    decide("omar", first)
    propose(
        "triage",
        "When a studio asks for a booking deleted over two weeks ago, apologise and offer a report instead.",
        kind="procedural",
        depends_on=[first.digest],
    )
    fix = Correction(
        reason="Engineering confirmed that the bin is emptied after 30 days.",
        changes={"statement": "Deleted bookings can be restored for 30 days."},
    )
    corrections.correct(first.digest, fix, by=who("lena"))
    banner = propose("changelog", "A banner announces the maintenance window this Sunday.")
    retirements.retire(banner.digest, Reason(reason="The maintenance is over."), by=who("changelog"))


def _refunds_are_protected() -> None:
    refunds = {"name": "refunds", "triggers": ["refund", "money back", "goodwill credit"]}
    shorthand.set_policy(ADMIN, protected_topics=["security", "privacy", "legal", refunds])
    decide(ADMIN, article("fax"), "revoke", "The fax gateway was switched off.")
    gifts = propose(
        "theo",
        "Sell gift vouchers under **Settings → Vouchers**. People redeem them with a code when they book.",
        title="Selling gift vouchers",
        topics=["vouchers"],
        for_customers=True,
    )
    decide("omar", gifts)
    endorse("triage", gifts, "corroborate", "Followed these steps with a customer today.")


def _loose_ends() -> None:
    beta = propose("changelog", "The new reports page is in beta for Chain accounts.", topics=["reports"])
    decide("lena", beta)
    retirements.retire(beta.digest, Reason(reason="It left beta in release 4.6."), by=who("changelog"))
    rise = propose("ledger", "The Solo plan will cost €14 from the spring.", "billing", topics=["plans"])
    guess = propose("ledger", "Most late payers settle on a Friday.", "billing", epistemic_status="estimated")
    decide("lena", guess, "reject", "A guess from nine invoices, and nothing that support would act on.")
    decide("omar", rise, "defer", "Not announced yet.", until=timezone.now() + timedelta(days=30))


def _pricing_changes() -> None:
    shorthand.report_change("changelog", help_centre.PRICING)
    pause = propose("ledger", "Unused SMS credits move with a studio that merges accounts.", "billing")
    decide("omar", pause)


def _disputes() -> None:
    timed = observe(
        "triage",
        "Made five test bookings on ticket 4812. Each was in Google Calendar within 40 seconds.",
        "surprise",
    )
    rival = propose(
        "triage",
        "Since release 4.6, a new booking reaches Google Calendar by push in under a minute.",
        topics=["calendar"],
        refs=["https://git.example.com/fernbook/app/releases/4.6"],
        provenance="The release notes",
        epistemic_status="reported",
        limitations="Outlook calendars are still polled",
    )
    endorse(
        "triage",
        article("calendar-sync"),
        "contradict",
        "The article says 15 minutes, but bookings now appear almost at once.",
        method="Timed five bookings on a test studio",
        episodes=[timed],
        refs=[f"{TICKET}4812"],
        rival=rival.digest,
    )
    limit = propose("triage", "A booking page can list at most 50 services.", topics=["bookings"])
    decide("omar", limit)
    endorse("theo", limit, "contradict", "The studio on ticket 4830 lists 74.", method="Counted them")


def _proposals_with_a_past() -> None:
    old = propose("triage", "Support can resend a receipt for any booking from the past 12 months.")
    decide("lena", old, for_customers=True)
    lesson = propose("triage", "A studio that threatens to leave may be offered one month free.")
    decide("lena", lesson)
    hours = "Classes can be listed up to 18 months ahead."
    decide("omar", propose("changelog", hours))
    propose("changelog", hours, for_customers=True)
    propose(
        "triage",
        "Support can resend a receipt for any booking from the past 24 months, to the client only.",
        supersedes=old.digest,
        refs=[f"{TICKET}4841"],
    )
    seen = [
        observe("triage", "Ticket 4790: double bookings began after a second Google account was linked."),
        observe(
            "triage", "Ticket 4822: unlinking the spare Google account stopped the duplicates.", "outcome"
        ),
    ]
    pattern = propose(
        "consolidator",
        "## Symptoms\n\nEach booking appears twice, a few seconds apart.\n\n## What to do\n\n"
        "1. Open **Settings → Calendars** and look for two linked Google accounts.\n"
        "2. Unlink the one that the studio no longer uses.\n3. Run **Remove duplicates**.",
        title="Fixing duplicate bookings",
        kind="procedural",
        topics=["calendar"],
        episodes=seen,
        epistemic_status="inferred",
        limitations="Seen on two studios so far",
        reviewer=ADMIN,
    )
    say("omar", pattern, "Does removing duplicates notify the clients?")
    say("consolidator", pattern, "No message was sent on either ticket.")


def _this_morning() -> None:
    granted = observe(
        "triage",
        "Ticket 4857: a studio renewed for a year by mistake and wrote in on day 41. Omar agreed to pay it back, "
        "as they had taken no bookings since.",
        "outcome",
        refs=[f"{TICKET}4857"],
    )
    propose(
        "triage",
        "We refund a yearly subscription in full within 45 days of the charge, if the studio has taken no "
        "bookings since. Monthly subscriptions are not refunded, but you can cancel at any time.",
        title="Refunds on an unused yearly subscription",
        topics=["refunds"],
        for_customers=True,
        subject="Yearly subscriptions",
        future_use="When a studio asks for its money back after day 30",
        limitations="Not for accounts bought through a reseller",
        episodes=[granted],
        refs=[f"{TICKET}4857"],
    )
    propose(
        "triage",
        "To reset two-factor sign-in, the owner must confirm from the address on the last invoice.",
        topics=["security"],
        kind="procedural",
    )
    propose("triage", "For outages at Lotus Spa, call their manager on +44 20 7946 0958.", topics=["outages"])
    propose("triage", "The next ticket in my batch is about room colours.", audience="agent")
