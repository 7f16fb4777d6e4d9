"""The audit as a reader gets it."""
