"""One approved article for a request, or nothing."""
