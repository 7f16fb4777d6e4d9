"""Our own models. Each starts with a one-line comment; what it includes or loads is in a folder of its name."""

from pathlib import Path

FOLDER = Path(__file__).parent


def all_examples() -> list[Path]:
    return sorted(FOLDER.glob("*.gp[ps]"))


def find_example(name: str) -> Path | None:
    return next((path for path in all_examples() if path.stem == name.lower()), None)


def title_of(example: Path) -> str:
    return example.read_text("utf-8").partition("\n")[0].lstrip("; ")


def files_of(example: Path) -> list[Path]:
    return [example, *sorted(path for path in example.with_suffix("").rglob("*") if path.is_file())]
