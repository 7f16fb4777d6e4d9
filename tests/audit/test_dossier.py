import json
import re
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import call

import sojourn
from sojourn.audit import audit
from sojourn.audit.dossier.diagram import BOX_HEIGHT, BOX_WIDTH, diagram_of
from sojourn.audit.dossier.network import Box, Network, network_of
from sojourn.declare import registry
from sojourn.declare.checks import MENDS

ROOT = Path(__file__).parents[2]
# Parts come at 10, 20 ... 100. The even ones take the oven for 25 after 2 on the way: at 22, 47, 72 and 97.
BAKERY = """INITIAL ovens,1
RUN {UNTIL:100, UNIT:minutes}
FACILITY {NAME:oven, CAPACITY:X$ovens}
STORY "Every other part is baked."
GENERATE 10 {NAME:door}
  IF (ID$ % 2 == 1)
    ADVANCE 1 {TO:bin}
    TERMINATE
  ENDIF
  ADVANCE 2 {TO:oven}
  SEIZE oven {PATIENCE:EXPONENTIAL(1e9)}
  IF (P$OK)
    ADVANCE 25
    RELEASE oven
  ENDIF
  ASSERT (M1$ < 35),"no part takes 35 minutes"
ENDGENERATE
"""


def dossier(text, **settings):
    return audit(sojourn.parse(text), **{"seeds": 2} | settings)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_the_account_says_what_the_structure_does():
    data = dossier(BAKERY, params={"ovens": 2}).data
    assert [one["text"] for one in data["parts"]] == [
        "At the start, ovens is 2.",
        "The run lasts until 100, and is measured from 0; times are in minutes.",
        "oven serves 2 at a time.",
    ]
    (section,) = data["account"]
    assert ["  " * one["depth"] + one["text"] for one in section["steps"]] == [
        "Entities arrive every 10 minutes. Each:",
        "  if its own number % 2 is 1:",
        "    spends 1 minute going to bin",
        "    leaves the model",
        "  spends 2 minutes going to oven",
        "  waits for oven and takes it, but gives up after 1,000,000,000 minutes on average",
        "  if that succeeded:",
        "    spends 25 minutes",
        "    gives back oven",
        "  must find that its time in the model < 35",
        "  leaves the model",
    ]


def test_the_flow_has_the_counts_and_times_of_a_hand_worked_run():
    network = network_of(dossier(BAKERY).data)
    names = [f"{box.title}: {'; '.join(box.lines)}" for box in network.boxes]
    assert {(names[origin], names[target]): count for (origin, target), count in network.moves.items()} == {
        ("door: 9 started, line 5", "bin: 5 came; on the way 1"): 5,
        ("bin: 5 came; on the way 1", "End: 5 ended, line 8; time inside 1"): 5,
        ("door: 9 started, line 5", "oven: 4 came, 78% busy; wait 7.5, hold 25"): 4,
        ("oven: 4 came, 78% busy; wait 7.5, hold 25", "End: 3 ended, line 17; time inside 32"): 3,
    }


def test_a_series_of_resources_is_one_box():
    network = network_of(dossier('GENERATE 1\nUSE "desk_ID$",1\nTERMINATE', until=90).data)
    assert [box.title for box in network.boxes] == ["Start", "desk_# × 90", "End"]


@given(st.dictionaries(st.tuples(st.integers(0, 11), st.integers(0, 11)), st.integers(1, 999), max_size=40))
def test_any_network_is_drawn_with_its_boxes_apart_and_all_its_moves(moves):
    diagram = diagram_of(Network([Box("resource", "a", (), None)] * 12, moves, ""))
    for one, other in combinations(diagram.boxes, 2):
        assert abs(one.x - other.x) > BOX_WIDTH or abs(one.y - other.y) > BOX_HEIGHT
    assert all(
        0 <= one.x <= diagram.width - BOX_WIDTH and 0 <= one.y <= diagram.height - BOX_HEIGHT for one in diagram.boxes
    )
    drawn = [int(count) for arrow in diagram.arrows for count in re.findall(r"\d+", arrow.label)]
    assert sorted(drawn) == sorted(moves.values())


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_models_words_stay_words(form):
    words = "<script>x</script> <img src=x onerror=y> | [a](b) ![c](d) *e* ``` http://example.org &amp; # \\\\"
    text = BAKERY.replace("Every other part is baked.", words).replace("no part takes 35 minutes", words)
    text = text.replace("{TO:bin}", f'{{TO:"{words}"}}') + f'STORY "1. {words}"'

    def page(model):
        found = dossier(model)
        return Page(found.to_html() if form == "html" else MarkdownIt().enable("table").render(found.to_markdown()))

    plain, hostile = page(BAKERY + 'STORY "plain"'), page(text)
    assert (hostile.tags, hostile.attributes) == (plain.tags, plain.attributes)
    assert hostile.text.count(words[:-1]) >= 6


def test_mermaid_gets_no_syntax_from_a_name():
    markdown = dossier(BAKERY.replace("{TO:bin}", '{TO:"a]) --> <b>`c"}')).to_markdown()
    assert '["a#93;) --#62; #60;b#62;#96;c<br>5 came<br>on the way 1"]' in markdown


def test_no_address_of_a_bridge_is_shown():
    bridge = 'INITIAL address,"sqlite:///private.db"\nBRIDGER {NAME:db, URL:X$address}\n'
    bridge += 'BRIDGER {NAME:other, URL:"sqlite:///private.db"}'
    assert "private" not in dossier(BAKERY + bridge).to_json()


@pytest.fixture
def bakery(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my bakery.gpp").write_text(BAKERY, "utf-8")
    return "my bakery.gpp"


def test_the_command_to_watch_has_the_date_and_the_cases(bakery):
    Path(bakery).write_text("RUN {UNIT:minutes}\nGENERATE 1\n  ASSERT 0\nENDGENERATE")
    done = call("audit", bakery, "--seeds", 1, "--from", "2027-03-01", "--cases", 3)
    assert "sojourn studio 'my bakery.gpp' --seed 1 --from 2027-03-01 --cases 3" in done.stdout


def test_an_error_makes_the_status_1_and_says_how_to_see_it(bakery):
    done = call("audit", bakery, "--seed", 4, "--seeds", 2, "--until", 120, "--set", "ovens=1", "--allow", ".")
    assert done.returncode == 1
    for line in (
        "my bakery.gpp:16:3: error: ASSERT failed: no part takes 35 minutes [claim-failed]",
        "seed 4, entity 6, at time 97",
        "its path, by line: 5, 6, 10, 11, 12, 13, 14, 16",
        "to watch it: sojourn studio 'my bakery.gpp' --allow . --seed 4 --until 120 --set ovens=1",
        "Failed: 1 error, 0 warnings.",
    ):
        assert line in done.stdout
    assert call("audit", bakery, "--set", "ovens=2").returncode == 0
    assert "From the model's text alone." in call("audit", bakery, "--seeds", 0).stdout


@pytest.mark.parametrize(("suffix", "start"), [("html", "<!doctype html>"), ("MD", "# Audit of"), ("json", "{")])
def test_each_form_is_written_and_json_is_all_that_is_printed(bakery, suffix, start):
    done = call("audit", bakery, "--json", "--report", f"dossier.{suffix}")
    finding = json.loads(done.stdout, parse_constant=pytest.fail)["findings"][0]
    assert (finding["code"], finding["severity"], finding["line"]) == ("claim-failed", "error", 16)
    written = Path(f"dossier.{suffix}").read_text("utf-8")
    assert written.startswith(start)
    assert finding["message"] in written


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--seeds", -1], "the number of seeds"),
        (["--set", "oven=2"], "did you mean ovens?"),
        (["--report", "my bakery.gpp"], "will not be written over"),
        (["--report", "nowhere/dossier.md"], "there is no folder"),
    ],
)
def test_a_wrong_call_makes_the_status_2(bakery, words, said):
    done = call("audit", bakery, *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_model_that_cannot_be_read_makes_the_status_2(bakery):
    Path(bakery).write_text("GENERATE 1\nADVANSE 1\nTERMINATE", "utf-8")
    assert call("audit", bakery).returncode == 2


def test_the_page_lists_every_code_with_the_severities_that_the_tests_see():
    page = (ROOT / "docs/guides/audit.md").read_text("utf-8")
    listed = dict(re.findall(r"^\| `([a-z-]+)` \| ((?:error|warning|note)[a-z, ]*) \|", page, re.MULTILINE))
    registry.load_own("audit")
    assert listed.keys() == MENDS.keys()
    paths = [*(ROOT / "src/sojourn/audit").rglob("*.py"), *ROOT.glob("src/sojourn/components/*/audit.py")]
    source = "".join(path.read_text("utf-8") for path in paths)
    # A code is declared and then used: by its text, or by what declaring it returns.
    assert all(source.count(f'"{code}"') > 1 or f'finding_code("{code}"' in source for code in MENDS)
    made = re.findall(r'Finding\(\s*"([a-z-]+)",\s*"(\w+)"', source)
    tested = re.findall(r'"(error|warning|note) ([a-z-]+) \d+"', Path(__file__).with_name("test_static.py").read_text())
    assert [pair for pair in (*made, *(one[::-1] for one in tested)) if pair[1] not in listed[pair[0]]] == []
