"""Articles that differ in one small word, a model or a code; misspelt requests; and titles as requests."""

import pytest

from tests.matching.helpdesk import ENGLISH

PAIRS = {
    "alerts on": ("Turn on price alerts", "Go to Notifications and tick Price alerts."),
    "alerts off": ("Turn off price alerts", "Go to Notifications and clear Price alerts."),
    "seat before": ("Change your seat before check-in", "Pick another seat on the map, at no charge."),
    "seat after": ("Change your seat after check-in", "Ask at the gate, where staff print a new pass."),
    "c": ("Build the C client", "Run configure, then compile and link against libtrip."),
    "c#": ("Build the C# client", "Add the Trip package with NuGet."),
    "follow": ("Subscribe to the weekly digest", "To get the weekly digest, tick Digest in your profile."),
    "unfollow": ("Unsubscribe from the weekly digest", "Clear Digest in your profile."),
    "freeze": ("Freeze your card", "Press the snowflake beside the card."),
    "unfreeze": ("Unfreeze your card", "Press the sun beside the card."),
    "end": ("Cancel your membership", "Write to us, and it ends with the month."),
    "rest": ("Suspend your membership", "It rests for up to half a year, and you pay nothing."),
    "ios": ("Install the app on iOS", "Find it in the App Store."),
    "android": ("Install the app on Android", "Find it in Google Play."),
    "to": ("Move money to a savings pot", "Open the pot and press Add."),
    "from": ("Move money from a savings pot", "Open the pot and press Take."),
    "roam": ("Enable data roaming", "Tick Roaming under Network."),
    "home": ("Disable data roaming", "Clear Roaming under Network."),
    "open fare": ("Exchange a flexible ticket", "Pick another train, at no charge."),
    "fixed fare": ("Exchange a non-transferable ticket", "Only its date can move, for a fee."),
    "outward": ("Ferry from the harbour to the island", "It sails on the hour."),
    "back": ("Ferry from the island to the harbour", "It sails at half past."),
    "to pdf": ("Convert Word to PDF", "Choose Print, then Save."),
    "to word": ("Convert PDF to Word", "Choose Open, then Edit."),
    "arrive": ("Cabin check-in time", "Cabins are ready at four."),
    "depart": ("Cabin check-out time", "Cabins must be empty by ten."),
}


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("How can I turn on price alerts?", "alerts on"),
        ("how do i switch price alerts off", "alerts off"),
        ("Can you turn off the price alerts on my phone?", "alerts off"),
        ("I'd like to enable price alerts", "alerts on"),
        ("Please disable price alerts", "alerts off"),
        ("I don't want price alerts any more", "alerts off"),
        ("I can't turn on price alerts", "alerts on"),
        ("Can I change my seat after checking in?", "seat after"),
        ("I have already checked in. Can I change my seat?", "seat after"),
        ("May I change seats before I check in?", "seat before"),
        ("How do I link the C# client?", "c#"),
        ("Which package do I add for the C client?", "c"),
        ("I no longer want to get the weekly digest", "unfollow"),
        ("Stop sending me the weekly digest", "unfollow"),
        ("Sign me up for the weekly digest", "follow"),
        ("How do I unfreeze my card?", "unfreeze"),
        ("I need to lock my card", "freeze"),
        ("How do I unlock my card?", "unfreeze"),
        ("I don't want to cancel my membership, just suspend it", "rest"),
        ("Rather than suspend my membership, cancel it", "end"),
        ("How do I install the app on my Android phone?", "android"),
        ("How do I install the app on my iPhone?", "ios"),
        ("How do I move money from my savings pot?", "from"),
        ("I want to move money to my savings pot", "to"),
        ("How do I turn on data roaming?", "roam"),
        ("Switch data roaming on", "roam"),
        ("Switch off data roaming on my phone", "home"),
        ("How do I opt in to the weekly digest?", "follow"),
        ("How do I opt out of the weekly digest?", "unfollow"),
        ("No more price alerts please", "alerts off"),
        ("I enabled data roaming by mistake, how do I turn it off?", "home"),
        ("How do I turn off data roaming? I enabled it by mistake", "home"),
        ("I disabled data roaming and want it back on", "roam"),
        ("Price alerts are off. How can I enable them?", "alerts on"),
        ("I unsubscribed from the weekly digest but want to subscribe again", "follow"),
        ("I unsubscribed from the weekly digest but it still shows up", "unfollow"),
        ("I subscribed to the weekly digest by mistake", "unfollow"),
        ("I subscribed by accident, unsubscribe me from the weekly digest", "unfollow"),
        ("I accidentally turned off price alerts", "alerts on"),
        ("I disabled data roaming, how do I undo that?", "roam"),
        ("I turned off price alerts, can you show me where to check?", "alerts off"),
        ("Exchange my transferable ticket", "open fare"),
        ("Exchange my non-transferable ticket", "fixed fare"),
        ("My ticket isn't flexible, can I exchange it?", "fixed fare"),
        ("Is there a ferry to the harbour from the island?", "back"),
        ("When is the ferry from the harbour?", "outward"),
        ("When is the ferry to the harbour?", "back"),
        ("How do I convert a PDF into Word?", "to word"),
        ("I want to convert my Word file to PDF", "to pdf"),
        ("What time is cabin checkin?", "arrive"),
        ("What time is cabin checkout?", "depart"),
    ],
)
def test_what_differs_between_alike_articles_decides(space_of, question, article):
    assert space_of(PAIRS).resolve(question) == article


@pytest.mark.parametrize(
    "question",
    [
        "price alerts",
        "Can I change my seat?",
        "How do I build the client?",
        "How do I install the app?",
        "When is the ferry?",
    ],
)
def test_a_request_that_does_not_say_which_gets_neither(space_of, question):
    assert space_of(PAIRS).resolve(question) is None


def test_untitled_opposites_are_told_apart_by_their_first_sentence(space_of):
    lines = {side: ("", f"To turn {side} price alerts, go to Notifications.") for side in ("on", "off")}
    assert [space_of(lines).resolve(f"How do I turn {side} price alerts?") for side in lines] == list(lines)


MODELS = {
    "k40": ("Descale the K40 kettle", "Boil one part vinegar with two parts water, and rinse."),
    "k60": ("Descale the K60 kettle", "Hold the lid button until the ring flashes."),
    "error": ("Error 503 when you pay", "Our bank is not answering. Try again in an hour."),
    "code": ("Faults on the display", "F101 means that the kettle is empty. F102 means that it is too hot."),
    "update": ("Update to firmware 2.4", "Plug the base in and hold Start."),
}


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("How do I descale my K60?", "k60"),
        ("descale k-40 kettle", "k40"),
        ("Order ZX99812: how do I descale the K40 kettle?", "k40"),
        ("I get error 503 when paying 20 euros", "error"),
        ("My display shows F102", "code"),
        ("How do I update to firmware 2.4.1?", "update"),
        ("How do I update the firmware?", "update"),
        ("How do I descale the K90 kettle?", None),
        ("How do I descale the T15 kettle?", None),
        ("How do I descale the kettle?", None),
        ("I get error 402 when I pay", None),
        ("The display shows fault F109", None),
        ("How do I update to firmware 3.0?", None),
    ],
)
def test_an_article_on_another_model_or_code_is_no_answer(space_of, question, article):
    assert space_of(MODELS).resolve(question) == article


def test_a_general_article_answers_for_a_model_that_has_none(space_of):
    general = {"any": ("Descale a kettle", "Any kettle can be descaled with citric acid.")}
    assert space_of(MODELS | general).resolve("How do I descale the K90 kettle?") == "any"
    assert space_of(MODELS | general).resolve("How do I descale my kettle?") == "any"
    assert space_of(MODELS | general).resolve("How do I descale my K60 kettle?") == "k60"


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("I lost my passwrod", "password"),
        ("where are my invocies", "invoices"),
        ("Can I have a rfund?", "refunds"),
        ("How long does shiping take?", "shipping"),
        ("How do I delte my acount?", "closing"),
    ],
)
def test_a_misspelt_request_finds_its_article(space_of, question, article):
    assert space_of(ENGLISH).resolve(question) == article


@pytest.mark.parametrize("label", ["", "billing"])
def test_an_articles_own_title_gets_that_article(space_of, label):
    chores = "The plants are watered on Mondays and the windows are cleaned each month. " * 20
    notes = {f"note {n}": ("", f"Checklist {n} is a checklist.") for n in range(30)}
    articles = PAIRS | MODELS | ENGLISH | {"list": ("Checklist", chores), "small": ("What is it?", chores)}
    space = space_of(articles | notes)
    assert {id: space.resolve(title.lower(), label) for id, (title, _) in articles.items()} == {
        id: id for id in articles
    }
