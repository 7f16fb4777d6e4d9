import os

import pytest

from sojourn.files.errors import FileError
from sojourn.files.text import read_text

WESTERN = ["Größe;Menge\nMüller;3\n", "SEIZE Tür\n", "año,niño\n1,2\n", "São João;ação\n", "item,cost\na,5 €\n"]
WESTERN += ["SEIZE café\n", "name,n\naño,1\nabc,2\n", "; de 1 à 5 £\n", "a – b × ½\n", "ADVANCE 5 ; Århus\n"]
CYRILLIC = ["; Модель банка\nGENERATE 5\n", "SEIZE Касса\n", "имя;цена\nчай;1,5\n"]
CYRILLIC += ["; цех\nGENERATE 5\n  SEIZE desk\n  ADVANCE 4\n", "name,n\nОТК,1\nabc,2\n", "n,unit\n5,кг\n"]
OTHER = ["", "a", "x;£\n1;£5\n", "n\n−5\n", "* ───────\n", "👩‍🔧 ✅\n", "; 银行\n", "x\n" * 200_000 + "é\n"]
CASES = [
    *((text, encoding) for text in WESTERN + CYRILLIC + OTHER for encoding in ("utf-8", "utf-8-sig", "utf-16")),
    *((text, "cp1252") for text in WESTERN),
    *((text, "cp1251") for text in CYRILLIC),
    ("GENERATE 5\nTERMINATE 1\n", "utf-16-le"),
]


@pytest.mark.parametrize(("text", "encoding"), CASES, ids=range(len(CASES)))
def test_encodings(tmp_path, text, encoding):
    path = tmp_path / "model.gps"
    path.write_bytes(text.encode(encoding))
    assert read_text(path, 1_000_000) == text


def test_line_ends(tmp_path):
    path = tmp_path / "model.gps"
    path.write_bytes(b"a\r\nb\rc\n" * 30 + b"\x1a")
    assert read_text(path, 211) == "a\nb\nc\n" * 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"x" * 301, "limit of 300"), (bytes(range(256)), "binary"), (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary")],
    ids=["large", "bytes", "picture"],
)
def test_refused_content(tmp_path, content, cause):
    path = tmp_path / "model.gps"
    path.write_bytes(content)
    with pytest.raises(FileError, match=f"model.gps.*{cause}"):
        read_text(path, 300)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FileError, match="no such file"):
        read_text(tmp_path / "absent", 100)
    with pytest.raises(FileError, match="is a folder"):
        read_text(tmp_path, 100)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FileError, match="pipe or a device"):
        read_text(tmp_path / "pipe", 100)


def test_message_is_one_printable_line():
    assert str(FileError("a\nb\x1b[0m")) == "a b [0m"
