"""Text as it is searched: passages, function words and a ticket's question."""
