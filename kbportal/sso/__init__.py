"""Single sign-on with OpenID Connect: its settings, and the exchange with the provider."""
