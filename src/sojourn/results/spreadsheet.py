"""Text that is safe to put in a CSV cell."""


def inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
