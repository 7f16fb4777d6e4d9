"""The bytes or the text of a file, within a size limit."""

import re
import stat
from pathlib import Path

import chardet

from sojourn.files.errors import FileError

# Given every code page, the detector takes a short Western file for Baltic, Arabic or Chinese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251"]
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{2,}")
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the content of a regular file of at most `limit` bytes."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise FileError(f"{path}: this is a folder; name a file in it")
        # Opening a pipe can block for ever, and a device may never end.
        if not stat.S_ISREG(status.st_mode):
            raise FileError(f"{path}: this is a pipe or a device; save its content to a file and name that")
        if status.st_size <= limit:
            with path.open("rb") as file:
                content = file.read(limit + 1)
            if len(content) <= limit:
                return content
    except FileNotFoundError:
        raise FileError(f"{path}: no such file; check its name and its folder") from None
    except OSError as error:
        raise FileError(f"{path}: cannot be read ({error.strerror}); check its name and its permissions") from None
    raise FileError(f"{path}: larger than the limit of {limit:,} bytes; split it, or remove what is not needed")


def decoded(content: bytes, path: Path) -> tuple[str, str]:
    """Return the text that a file's bytes spell, with its line ends as they are, and the name of its encoding."""
    # ASCII and lone signs say nothing about a code page, and in a short file they outweigh the words that do.
    words = dict.fromkeys(() if content.isascii() else _WORD.findall(content))
    sample = content if b"\0" in content else b" ".join(word for word in words if not word.isascii())
    encoding = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_ENCODINGS,
        empty_input_encoding="utf-8" if content.isascii() else "cp1252",
    )["encoding"]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        text = None
    if text is None or _CONTROL_CODE.search(text):
        raise FileError(f"{path}: holds binary data, such as NUL, or an unknown encoding; save it as UTF-8 text")
    return text, str(encoding)


def read_text(path: Path, limit: int) -> str:
    """Return the text of a file of at most `limit` bytes, with "\\n" for line ends and no byte order mark."""
    text, _ = decoded(read_bytes(path, limit), path)
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
