"""Database plumbing that knows no model: transactions, bulk writes, prepared queries and erasure."""
