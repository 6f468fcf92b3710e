"""Pure functions from a query and its candidates to scores."""
