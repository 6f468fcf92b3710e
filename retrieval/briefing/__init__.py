"""The claims that bear on a task."""
