"""What can be found by running a model with several seeds."""
