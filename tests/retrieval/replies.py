import yaml

REFUNDS = (
    "# Refund policy\n\nYou can return any item within 30 days for a full refund. The money goes back to the "
    "card you paid with, and takes five business days to arrive.\n"
)
REFUND_QUESTION = "How long does it take to get my refund?"
HELP = {
    "refunds": ("Refund policy", REFUNDS),
    "shipping": ("Shipping times", "Parcels leave our warehouse the next day and arrive within a week."),
    "invoices": ("Invoices", "Download an invoice from the billing page. It shows your VAT number."),
    "hours": ("Opening hours", "The help desk is open on weekdays from nine to five."),
    "export": (
        "Exporting data",
        "Choose Export in the settings menu to save all your projects as a ZIP file.",
    ),
}


def article(response):
    """The front matter and the text of a resolver's answer."""
    assert response.status_code == 200, (response.status_code, response.get("KB-Abstained"), response.content)
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    front_matter, text = response.content.decode().removeprefix("---\n").split("\n---\n", 1)
    return yaml.safe_load(front_matter), text


def outcome(response):
    """The id of the article served, or why there was none."""
    if response.status_code == 204:
        assert response.content == b""
        return response["KB-Abstained"]
    return article(response)[0]["article_id"]
