"""Every model in the folders beside this file does what its header lines say."""

from pathlib import Path

import pytest
from headers import check_model_file, read_headers

HERE = Path(__file__).parent
LONG = {"core/erlang-c.gpp", "core/error-time-stands-still.gpp"}


def cases():
    for path in sorted(HERE.glob("*/**/*.gp*")):
        headers = read_headers(path)
        name = path.relative_to(HERE).as_posix()
        if headers["expect"] or headers["fails"]:
            yield pytest.param(path, id=name, marks=[pytest.mark.compiled] * (name in LONG))


@pytest.mark.parametrize("path", list(cases()))
def test_model(path):
    check_model_file(path)


@pytest.mark.parametrize(
    "header",
    [
        "; expect: savevalues.n = 4",
        "; expect: savevalues.n = 3.2 +- 0.1",
        "; expect: savevalues.m = 3",
        '; expect: savevalues.n = "3"',
        "; fails: 1",
        "; run: --set m=1",
        "; run: --set m=1\n; fails: 2 zebra",
    ],
)
def test_a_false_header_is_caught(tmp_path, header):
    path = tmp_path / "zebra.gpp"
    path.write_text(f"{header}\nINITIAL n,3\nGENERATE 1\nTERMINATE 1\nSTART 1\n")
    with pytest.raises(AssertionError):
        check_model_file(path)
