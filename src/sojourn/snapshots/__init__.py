"""Saving a run, and waking it in a model that may have been edited."""
