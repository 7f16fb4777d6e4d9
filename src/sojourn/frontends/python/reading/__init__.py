"""Reads the source of a simple Python function, so that a long queue can be indexed by what the function compares."""

# What a function is for: a waiter's test, a receiver's test of an item, or a test or a rank of any process.
WAITING, RECEIVING, CHOOSING, RANKING = range(4)
