"""Checks that a model, its story and its execution agree. `sojourn.audit.auditing.audit` does all of it."""
