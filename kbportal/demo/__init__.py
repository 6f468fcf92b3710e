"""Sample content for `kbportal serve --demo`: the support team of Fernbook, an invented booking service."""
