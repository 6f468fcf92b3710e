"""What each documentation tool publishes of a folder, and at which addresses."""
