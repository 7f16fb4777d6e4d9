import pytest

from sojourn.files.data import read_data
from sojourn.files.errors import FileError


def test_plain_value(tmp_path):
    path = tmp_path / "a.JSON"
    path.write_text('{"a": [1, 2.5, "é", true, null]}', encoding="utf-8-sig")
    assert read_data(path) == {"a": [1, 2.5, "é", True, None]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[NaN]", "not a finite"),
        ("[-Infinity]", "not a finite"),
        ("1e999", "not a finite"),
        ("9" * 5000, "not a finite"),
        ('{"a": 1, "A": 2}', '"A" twice'),
        ("[" * 101 + "]" * 101, "100 levels"),
        ("[" * 100_000, "100 levels"),
        ("[1,\n2 3]", "line 2, column 3"),
    ],
    ids=lambda text: text[:12],
)
def test_refused(tmp_path, text, cause):
    path = tmp_path / "a.json"
    path.write_text(text)
    with pytest.raises(FileError, match=cause):
        read_data(path)
