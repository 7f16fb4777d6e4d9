"""What editors need: errors, completion, help, definitions and formatting."""
