"""The results of a run, and the ways of showing them."""
