"""The one error that this package raises."""

_LONGEST_QUOTE = 40


class FileError(Exception):
    """A file cannot be read. The message is one line that names the file, the cause and the fix."""

    def __init__(self, message: str) -> None:
        # Names and cells may come from a stranger: keep their line breaks and escape codes off the terminal.
        super().__init__("".join(letter if letter.isprintable() else " " for letter in message))


def quoted(text: str) -> str:
    """Quote a piece of a file for a message, shortened if it is long."""
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'
