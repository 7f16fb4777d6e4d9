import json

import pytest
from support import command

import sojourn

MODEL = "GENERATE 2\nSEIZE Касса\nADVANCE 1\nRELEASE Касса\nTERMINATE\n"


def test_the_report_is_written_beside_the_json(tmp_path):
    (tmp_path / "m.gpp").write_text(MODEL, "utf-8")
    done = command("run", "m.gpp", "--until", 20, "--json", "--report", "out.html", cwd=tmp_path)
    assert json.loads(done.stdout)["time"] == 20
    assert ">Касса</td><td>1</td><td>45.0%<" in (tmp_path / "out.html").read_text("utf-8")


@pytest.mark.parametrize(("report", "why"), [("absent/out.html", "no folder absent"), ("m.txt", "is the model")])
def test_a_report_with_nowhere_to_go_is_refused_before_the_run(tmp_path, report, why):
    (tmp_path / "m.txt").write_text(MODEL, "utf-8")
    done = command("run", "m.txt", "--until", 20, "--report", report, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
    assert (tmp_path / "m.txt").read_text("utf-8") == MODEL


@pytest.mark.parametrize(("delays", "is_listed"), [(38, True), (39, False)])
def test_the_text_report_leaves_out_a_long_list_of_blocks(delays, is_listed):
    result = sojourn.parse("GENERATE 1,0,0,1\n" + "ADVANCE 1\n" * delays + "ENDGENERATE").run(until=5)
    assert ("Entries" in str(result)) == is_listed
    assert ("the entries of the 41 blocks" in str(result)) != is_listed
    assert "Still inside" in str(result)
    assert "Here now" in result.to_html()
