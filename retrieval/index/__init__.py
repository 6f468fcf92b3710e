"""The model, the stored vectors and postings, and their upkeep."""
