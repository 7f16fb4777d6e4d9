"""Reads the source of a simple Python function, so that a long queue can be indexed by what the function compares."""

import time

# A source file that is younger than this may have been edited since it was imported.
IMPORTED_AT = time.time()
# What a function is for: a waiter's test, a receiver's test of an item, or a test or a rank of any process.
WAITING, RECEIVING, CHOOSING, RANKING = range(4)
