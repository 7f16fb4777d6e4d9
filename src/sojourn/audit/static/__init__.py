"""What can be found from the text of a GPSS-Plus model alone. Where it cannot be sure, it says nothing."""
