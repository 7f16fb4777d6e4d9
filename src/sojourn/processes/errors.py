"""The exceptions that a process can meet."""

from sojourn.errors import SojournError


class GaveUp(SojournError):
    """Raised at an `await` whose patience has run out. Nothing was granted, and the request has left its queue."""

    def __init__(self, message: str = "the patience of this wait ran out") -> None:
        super().__init__(message)
