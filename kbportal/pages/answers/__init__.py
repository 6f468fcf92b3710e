"""The Answers page: checking, gaps, quality and examples."""
