"""Reading the files that a model names: which it may open, their text, and their data."""
