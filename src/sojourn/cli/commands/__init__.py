"""A module for each subcommand, with a function of the same name. Each imports what is heavy only when called."""
