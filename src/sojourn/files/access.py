"""Which files a model may open. A model is data and may come from a stranger."""

import copy
import hashlib
import os
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from sojourn.files.errors import FileError

Content = TypeVar("Content")


class NotShipped(BaseException):
    """A copy of a model, in another process, needs a file that the original has not read yet.

    It is no Exception, since it must pass whatever reports a model's failures.
    """


def file_digest(path: Path | str) -> str:
    """A hash of the file's content, or an empty string if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


class Access:
    """Confines a model to some folders and everything under them. With no folders it may open nothing."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = tuple(_real(folder) for folder in folders)
        self._paths: dict[Path, Path] = {}
        self._contents: dict[tuple[Path, Hashable], Any] = {}
        self._digests: dict[Path, str] = {}
        self._shipped = False

    def read(self, path: Path, reader: Callable[[Path], Content], how: Hashable = None) -> Content:
        """Return what `reader` makes of a resolved path. It is called once for each path and `how`."""
        if (path, how) not in self._contents:
            if self._shipped:
                raise NotShipped
            self._contents[path, how] = reader(path)
            self._digests.setdefault(path, file_digest(path))
        content: Content = self._contents[path, how]
        return content

    def files(self) -> dict[str, str]:
        """Return the digest of each file read so far, by the path that the model named it with."""
        return {str(named): self._digests[path] for named, path in self._paths.items() if path in self._digests}

    def shipped(self) -> "Access":
        """Return a copy that knows what has been read so far, and never touches the disk."""
        other = copy.copy(self)
        other._paths, other._contents, other._shipped = dict(self._paths), dict(self._contents), True
        return other

    def resolve(self, name: str, beside: Path) -> Path:
        """Return the real path of `name`, relative to the folder `beside`. The file need not exist."""
        named = beside / name.replace("\\", "/")
        if not self._shipped:
            self._paths[named] = self._permitted(name, beside)
        elif named not in self._paths:
            raise NotShipped
        return self._paths[named]

    def _permitted(self, name: str, beside: Path) -> Path:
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
