"""The screens for exploring and governing a space."""
