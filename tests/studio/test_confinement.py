"""Who may drive the studio, and which files it touches."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sojourn.files.errors import FileError
from sojourn.studio.workspace import ChangedOnDisk, Workspace


def test_only_the_studios_own_page_with_its_token_is_answered(server):
    address = urlsplit(server.address)
    own, socket = f"http://{address.netloc}", f"ws://{address.netloc}/socket?"
    assert address.hostname == "127.0.0.1"
    with connect(socket + address.fragment, origin=own, proxy=None, open_timeout=60) as page:
        page.send(json.dumps({"name": "hello", "arguments": {}}))
        assert json.loads(page.recv())["result"]["folder"] == str(server.folder)
    for query, origin in [
        ("token=é", own),
        ("", own),
        (address.fragment, "http://other.test"),
        (address.fragment, None),
    ]:
        with pytest.raises(InvalidStatus, match="403"):
            connect(socket + query, origin=origin, proxy=None, open_timeout=60).__enter__()
    for host, status in [(address.netloc, 200), ("other.test", 400)]:
        connection = HTTPConnection(address.netloc)
        connection.request("GET", "/", headers={"Host": host})
        assert connection.getresponse().status == status
        connection.close()


@pytest.mark.parametrize("name", ["../out.gpp", "link/out.gpp", "notes.py", "", "a\0.gpp"])
def test_nothing_is_written_outside_the_folder_or_over_other_kinds_of_file(tmp_path, name):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "link").symlink_to(tmp_path)
    with pytest.raises(FileError):
        Workspace(tmp_path / "work").write(name, "text", "")
    assert sorted(path.name for path in [*tmp_path.iterdir(), *(tmp_path / "work").iterdir()]) == ["link", "work"]


def test_saving_keeps_line_ends_and_refuses_to_replace_what_it_has_not_seen(tmp_path):
    file, workspace = tmp_path / "año.gpp", Workspace(tmp_path)
    file.write_bytes("; Año\r\nSTART 1\r\n".encode("utf-16"))
    text, version = workspace.read(file.name)
    with pytest.raises(ChangedOnDisk, match="exists already"):
        workspace.write(file.name, "other", "")
    workspace.write(file.name, text + "; more\n", version)
    assert file.read_bytes() == "; Año\r\nSTART 1\r\n; more\r\n".encode()
    with pytest.raises(ChangedOnDisk, match="has changed on disk"):
        workspace.write(file.name, text, version)
