"""Formats a model's file in place, in the encoding that it has."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from sojourn.editing.formatting import formatted
from sojourn.files.errors import FileError
from sojourn.files.text import decoded

# Python writes "utf-16" in this machine's byte order, which need not be the file's.
_BYTE_ORDERS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


def is_classic(path: Path) -> bool:
    return path.suffix.lower() in (".gps", ".gpss")


def formatted_bytes(content: bytes, path: Path) -> bytes:
    if is_classic(path):
        raise FileError(f"{path}: this is classic GPSS, and only GPSS-Plus can be formatted")
    text, encoding = decoded(content, path)
    new = formatted(text, str(path))
    if new == text:
        return content
    for mark, codec in [("", encoding), *(("\ufeff", order) for order in _BYTE_ORDERS)]:
        if (mark + text).encode(codec) == content:
            written = (mark + new).encode(codec)
            # A code page is told from its letters, so make sure that they will be read as before.
            if decoded(written, path)[0] == new:
                return written
    raise FileError(f"{path}: its letters might not survive in {encoding}; save it as UTF-8 first")


def replace_content(path: Path, content: bytes) -> None:
    """The file has all of its old content or all of the new, whatever happens. A link to it stays a link."""
    target = path.resolve()
    if not os.access(target, os.W_OK):
        raise FileError(f"{path}: this file is read-only; check its permissions")
    try:
        with tempfile.TemporaryDirectory(prefix=".sojourn-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: cannot be written ({error.strerror}), and is as it was") from None
