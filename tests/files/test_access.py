import os

import pytest

from sojourn.files.access import Access
from sojourn.files.errors import FileError


@pytest.fixture
def home(tmp_path):
    (tmp_path / "model").mkdir()
    return tmp_path.resolve() / "model"


@pytest.mark.parametrize("name", ["data/a.csv", "data\\a.csv", ".\\data\\a.csv", "../model/data/a.csv"])
def test_inside(home, name):
    assert Access([home]).resolve(name, home) == home / "data" / "a.csv"


@pytest.mark.parametrize("name", ["../a.csv", "..\\a.csv", "../model2/a.csv", "data/../../a.csv"])
def test_outside(home, name):
    with pytest.raises(FileError, match="--allow FOLDER"):
        Access([home]).resolve(name, home)


def test_allowed_folder(home):
    wanted = home.parent / "data" / "a.csv"
    assert Access([home, wanted.parent]).resolve(str(wanted), home) == wanted


def test_no_folders(home):
    with pytest.raises(FileError, match="--allow FOLDER"):
        Access([]).resolve("a.csv", home)


@pytest.mark.parametrize("name", ["", " ", "a\0b"])
def test_not_a_name(home, name):
    with pytest.raises(FileError, match="not a file name"):
        Access([home]).resolve(name, home)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("name", ["out/a.csv", "loop/../out/a.csv"])
def test_links_do_not_lead_out(home, name):
    (home / "out").symlink_to(home.parent)
    (home / "loop").symlink_to(home / "loop")
    with pytest.raises(FileError, match="--allow FOLDER"):
        Access([home]).resolve(name, home)
