import json

import pytest
from support import call

import sojourn
from sojourn.audit.auditing import audit
from sojourn.examples import all_examples


def audited(text, **settings):
    return audit(sojourn.parse(text.replace(" | ", "\n")), **{"seeds": 3} | settings)


def codes(text, **settings):
    return {one.code: one.span and one.span.line for one in audited(text, **settings).findings}


def test_blocks_and_branches_never_taken():
    text = "GENERATE 1 | IF (AC1$ > 99) | ADVANCE 1 | ENDIF | IF (AC1$ > 0) | ADVANCE 1 | ENDIF | TERMINATE"
    assert codes(text, until=9) == {"never-executed": 3, "one-way-branch": 5}


def test_what_happens_only_in_the_warm_up_has_been_executed():
    found = audited("GENERATE 5,0,5,1 | ADVANCE 1 | TERMINATE | GENERATE 2 | ADVANCE 3 | TERMINATE", until=20, warmup=5)
    assert found.findings == []
    census = {"seed": 1, "at_start": 2, "arrived": 8, "ended": 8, "inside": 2, "balances": True}
    assert found.data["entities"][0] == census


def test_a_growing_queue_and_the_bottleneck():
    found = codes("GENERATE EXPONENTIAL(1) | USE a,0.5 | USE b,2 | TERMINATE", until=400)
    assert found.keys() == {"overload", "growing-queue", "bottleneck"}
    assert found["bottleneck"] == 3


def test_a_starved_entity_is_named_and_upsets_littles_law():
    text = "GENERATE 1,0,0,,1 | USE a,1 | TERMINATE | GENERATE 0.1,0,0.5,3 | USE a,1 | TERMINATE"
    found = audited(text + " | GENERATE 1,0,0,1,1 | USE a,1 | TERMINATE", until=100)
    by_code = {one.code: one for one in found.findings}
    assert by_code["starved"].span.line == 5
    assert "after 99.5" in by_code["starved"].message
    assert "littles-law" in by_code


def test_results_that_hang_on_a_tie():
    racing = "GENERATE 5 | SAVEVALUE last,1 | TERMINATE | GENERATE 5,0,5,,{} | SAVEVALUE last,2 | TERMINATE"
    (finding,) = audited(racing.format(0), until=5).findings
    assert (finding.code, finding.notes) == ("tie-order", ("with their order reversed, last goes from 2 to 1",))
    assert codes(racing.format(1), until=20) == {}


def test_textbook_queues_in_series():
    text = "FACILITY {NAME:a, CAPACITY:2} | GENERATE EXPONENTIAL(1) | USE a,EXPONENTIAL(1) | USE b,0.5 | USE c,0.1"
    rows = audited(text + " | TERMINATE", until=3000).data["theory"]
    # Erlang's C is 1/3 for two servers at load 1; an M/D/1 waits rho * s / (2 * (1 - rho)).
    waits = {one["queue"]: one["theory"] for one in rows if one["figure"] == "mean_wait"}
    assert waits == pytest.approx({"M/M/2": 1 / 3, "M/D/1": 0.25})
    assert [one["measured"]["mean"] for one in rows] == pytest.approx([one["theory"] for one in rows], rel=0.25)


CLAIMED = (
    'STORY "Parts are baked." | GENERATE 4 | USE oven,5 | ASSERT (M1$ < 7),"in time" | IF (M1$ > 99) | ASSERT (0) | '
    'ENDIF | TERMINATE | INVARIANT (R$(oven,OCCUPIED) <= 1) | EXPECT (R$(oven,ENTRIES) > 99),"many"'
)


def test_each_claim_has_a_verdict_and_a_failure_has_its_path():
    data = audited(CLAIMED, until=30, seed=7).data
    assert {one["line"]: one["status"] for one in data["claims"]} == {
        4: "failed",
        6: "never exercised",
        9: "held",
        10: "failed",
    }
    failure = data["claims"][0]["failure"]
    assert (failure["seed"], failure["time"], failure["entity"]) == (7, 19, 3)
    assert [(step["time"], step["line"]) for step in failure["path"]] == [(12, 2), (12, 3), (19, 4)]
    assert failure["command"] == "sojourn studio model.gpp --seed 7 --until 30"


def test_a_story_stands_beside_what_its_blocks_did():
    data = audited(CLAIMED, until=30).data
    (story,) = data["stories"]
    # Seven parts arrive, and five are done, after 5, 6, 7, 8 and 9.
    assert [(one["entries"], one["mean_time"]) for one in story["blocks"][:3]] == [(7, 0), (7, 7), (5, 0)]
    assert data["account"][0]["text"] == "Entities arrive every 4. Each:"
    assert data["account"][0]["steps"][0]["text"] == "waits for oven, and uses it for 5"


def test_a_run_that_fails_and_one_that_cannot_end():
    assert codes("GENERATE 1 | ADVANCE 3 - AC1$ | TERMINATE", until=9) == {"run-failed": 2}
    assert codes("GENERATE 1 | TERMINATE") == {"not-run": 1}


def test_a_classic_model():
    text = "GENERATE 10\nSEIZE barber\nADVANCE 30\nRELEASE barber\nTERMINATE 1\nSTART 40"
    found = audit(sojourn.parse(text, dialect="classic"), seeds=2)
    assert [one.code for one in found.findings] == ["growing-queue"]
    assert "SEIZE barber" in found.to_html()


def test_the_command_gates_and_writes_each_form(tmp_path):
    hostile = "<script>x</script> | [a](b) ```"
    model = tmp_path / "oven.gpp"
    model.write_text(CLAIMED.replace(" | ", "\n").replace("Parts are baked.", hostile).replace("in time", hostile))
    for form in ("html", "md"):
        done = call("audit", model, "--until", 30, "--seeds", 2, "--json", "--report", tmp_path / f"dossier.{form}")
        assert done.returncode == 1
    first = json.loads(done.stdout)["findings"][0]
    assert (first["code"], first["severity"], first["line"]) == ("claim-failed", "error", 4)
    assert "<script" not in (tmp_path / "dossier.html").read_text("utf-8")
    assert r"### \<script\>x\</script\> \| \[a\](b) \`\`\`" in (tmp_path / "dossier.md").read_text("utf-8")
    assert "Passed" in call("audit", model, "--seeds", 0).stdout
    assert call("audit", model, "--seeds", -1).returncode == 2


@pytest.mark.compiled
@pytest.mark.parametrize("example", all_examples(), ids=lambda path: path.stem)
def test_the_examples_pass(example):
    found = audit(sojourn.load(example), seeds=2)
    assert found.passed
    assert all(verdict.status == "held" for verdict in found.verdicts)
