"""From a text to the scored claims that a caller may have."""
