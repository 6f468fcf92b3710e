"""How well briefings choose. The tasks in this folder are model-written and model-labelled."""
