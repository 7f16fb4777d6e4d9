"""Which files a model may open. A model is data and may come from a stranger."""

import os
from collections.abc import Sequence
from pathlib import Path

from sojourn.files.errors import FileError


class Access:
    """Confines a model to some folders and everything under them. With no folders it may open nothing."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = tuple(_real(folder) for folder in folders)

    def resolve(self, name: str, beside: Path) -> Path:
        """Return the real path of `name`, relative to the folder `beside`. The file need not exist."""
        if not name.strip() or not name.isprintable():
            raise FileError(f'{name!r} is not a file name; give one such as "demand.csv"')
        written = _real(beside) / name.replace("\\", "/")
        # On Windows, merely resolving \\host\share contacts that host, so judge the drive before touching it.
        if written.drive.lower() in {path.drive.lower() for path in (*self.folders, _real(beside))}:
            path = _real(written)
            # realpath gives up at a loop of links and leaves the rest unresolved; a real path resolves to itself.
            if _real(path) == path and any(path.is_relative_to(folder) for folder in self.folders):
                return path
        raise FileError(
            f"{name}: outside the folders that this model may use; "
            "move the file beside the model, or permit its folder with --allow FOLDER"
        )


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links in some Python versions and not in others.
    return Path(os.path.realpath(path))
