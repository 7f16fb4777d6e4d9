"""A message names only mends that its reader has, and those in the file do mend it."""

import re

import openpyxl
import pytest
from support import call

import sojourn
from sojourn.files.data import read_data

DOUBTFUL = [
    ("mode\nauto\n5\n7\n", "move a row with numbers to just below it", "mode\n5\nauto\n7\n", [5, "auto", 7]),
    ("mode,b\nauto,x\n5,1\n7,1\n", "move it to the end", "mode,b\n5,1\n7,1\nauto,x\n", [5, 7, "auto"]),
    ("mode,5\nauto,6\n", "names that are not numbers", "mode,five\nauto,6\n", ["auto"]),
    ("mode\n5\n1,234\n", "no mark for thousands", "mode\n5\n1234\n", [5, 1234]),
    ("mode\n5\n1,234\n", "a 0 after its decimals", "mode\n5\n1,2340\n", [5, 1.234]),
    ("1,5\n2,5\n", "add a header line", "mode\n1,5\n2,5\n", [1.5, 2.5]),
]


def refusals(path):
    """As a table of scenarios, and through a file bridge."""
    with pytest.raises(sojourn.ModelError) as refusal:
        sojourn.experiment(sojourn.parse("INITIAL mode,1\nGENERATE 0,0,0,1\nTERMINATE"), scenarios=path)
    model = path.with_name("reads.gpp")
    model.write_text(f"""
        RUN {{UNIT:s}}
        BRIDGER {{NAME:files, URL:"file:."}}
        GENERATE 0,0,0,1
          BRIDGE_READ files,"{path.name}",rows
        TERMINATE 1
        START 1
    """)
    done = call("run", model, "--live", "--no-record")
    return [re.sub(r"\s+", " ", said) for said in (str(refusal.value), done.stdout + done.stderr)]


@pytest.mark.parametrize(("text", "mend", "mended", "modes"), DOUBTFUL)
def test_a_reader_without_options_names_a_change_to_the_file(tmp_path, text, mend, mended, modes):
    path = tmp_path / "table.csv"
    path.write_text(text)
    for said in refusals(path):
        assert mend in said
        assert not re.search("HEADER|DECIMAL", said)
    path.write_text(mended)
    assert [row["mode"] for row in read_data(path)] == modes


def test_several_sheets(tmp_path):
    path, book = tmp_path / "table.xlsx", openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("SHEET 2")):
        sheet.append(["mode", "b"])
        sheet.append([1, 2])
    book.save(path)
    for said in refusals(path):
        assert "hide all but one" in said
        assert "choose" not in said
    assert 'give --sheet one of "Sheet", "SHEET 2"' in call("fit", path, "--sheet", "other").stderr
    book["SHEET 2"].sheet_state = "hidden"
    book.save(path)
    assert read_data(path) == [{"mode": 1, "b": 2}]
