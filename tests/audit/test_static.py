from pathlib import Path

import pytest
from support import call

import sojourn
from sojourn.audit.static.survey import Survey, static_diagnostics
from sojourn.editing import assist
from sojourn.examples import all_examples
from sojourn.loading import read_program

WORLD = (
    "STORAGE {NAME:s, CAPACITY:9} | QUEUER {NAME:q} | RESTROOM {NAME:r} | STOCK {NAME:k} | CHANNEL {NAME:ch} | "
    "FACILITY {NAME:a} | FACILITY {NAME:b} | FACILITY {NAME:c} | FACILITY {NAME:m_1} | FACILITY {NAME:m_2} | "
    "CONDITIONS {NAME:open, EXPRESSION:(X$v)} | CONDITIONS {NAME:auto, EXPRESSION:(X$v), AUTO:1} | INITIAL v,1 | "
    "POOL {NAME:p, MEMBERS:[m_1,m_2]} | POSITION {NAME:entrance} | "
    "CONVEYOR {NAME:b1, SEGMENTS:[[x,y,5]], VELOCITY:1} | CONVEYOR {NAME:b2, SEGMENTS:[[y,z,5]], VELOCITY:1}"
)
OTHER = "TERMINATE | GENERATE 10"
# Each sends 30% to a.
LOTTERY = "SWITCH RANDOM | CASE <,0.3 | TERMINATE | ENDCASE | CASE <,0.6 | USE a,{} | ENDCASE | ENDSWITCH"
NESTED = "ASSIGN u,RANDOM | IF (P$u < 0.3) | ADVANCE 1 | ELSE | IF (0.6 > P$u) | USE a,{} | ENDIF | ENDIF"
LIGHTS = "FSM {NAME:f, INITIAL:off, TRANSITIONS:[{FROM:off, INPUT:go, TO:on}, {FROM:on, INPUT:halt, TO:off}]}"


def found(blocks, rest=""):
    """The blocks start at line 2, and | ends a line."""
    text = f"GENERATE 10 | {blocks} | TERMINATE | {rest} | {WORLD}".replace(" | ", "\n")
    return [f"{one.severity} {one.code} {one.span.line}" for one in Survey(sojourn.parse(text)).findings()]


@pytest.mark.parametrize(
    ("blocks", "rest", "expected"),
    [
        ("SEIZE a", "", "error never-released 2"),
        ("QUEUE q | RELEASE.all", "", "error never-released 2"),
        ("ACCESS b1,x | RIDE b1,y", "", "error never-released 2"),
        ("SEIZE [a,b] | RELEASE a", "", "error never-released 2"),
        ('ASSIGN i,1 | SEIZE "m_P$i" | USE a,1', "", "error never-released 3"),
        ("ENTER s | IF (X$v) | TERMINATE | ENDIF | LEAVE s", "", "error never-released 2"),
        ("SEIZE a | IF (X$v) | RELEASE a | ENDIF", "", "warning never-released 2"),
        ("SEIZE a {PATIENCE:1} | IF (NOT P$OK) | TERMINATE | ENDIF", "", "error never-released 2"),
        ("CALL take", "PROCEDURE take | SEIZE a | ENDPROCEDURE", "error never-released 5"),
        ("SPAWN take", "PROCEDURE take | SEIZE a | ENDPROCEDURE", "error never-released 5"),
        ("WHILE (1) | SEIZE a | ADVANCE 1 | ENDWHILE", "", "warning never-released 3"),
        ("RELEASE a", "", "error not-held 2"),
        ("SEIZE a | RELEASE a | RELEASE a", "", "error not-held 4"),
        ("SEIZE a {PATIENCE:1} | IF (P$OK) | RELEASE a | ELSE | RELEASE a | ENDIF", "", "error not-held 6"),
        (f"SEIZE a | USE b,1 | RELEASE a | {OTHER} | SEIZE b | USE a,1 | RELEASE b", "", "warning opposite-order 8"),
        ("WAITUNTIL open", "", "error never-checked 2"),
        ("REST r", "", "error never-woken 2"),
        ("RECEIVE ch,item", "", "error never-sent 2"),
        ("LOCK a | UNLOCK b", "", "warning never-unlocked 2"),
        ("BELT.stop b1", "", "warning never-restarted 2"),
        ("STOCKOUT k,bolt | STOCKIN k,nut", "", "warning never-refilled 2"),
        ("TERMINATE | ADVANCE 1 | ADVANCE 2", "", "warning unreachable 3"),
        ("IF (1 > 2) | ADVANCE 1 | ENDIF", "", "warning unreachable 3"),
        ("ADVANCE 1", "PROCEDURE idle | ENDPROCEDURE", "warning unreachable 4"),
        ("SWITCH X$v | CASE <,7 | ENDCASE | CASE <,4 | ENDCASE | ENDSWITCH", "", "warning unreachable-case 5"),
        ("SWITCH RANDOM | CASE >,40 | ENDCASE | ENDSWITCH", "", "warning unreachable-case 3"),
        ("STATE f,halt", LIGHTS, "warning unreachable-state 4"),
        ("STATE f,go | STATE f,hatl", LIGHTS, "warning unknown-input 3"),
        ("ADVANCE P$t | ASSIGN t,1", "", "warning read-before-set 2"),
        (f"ASSIGN t,1 | {OTHER} | ADVANCE P$t", "", "warning read-before-set 5"),
        ("ADVANCE 1 {TO:entrnace}", "", "warning similar-place 2"),
        ("ADVANCE NORMAL(5,2)", "", "warning negative-delay 2"),
        ("ADVANCE 3 - EXPONENTIAL(X$v)", "", "warning negative-delay 2"),
        ("ADVANCE -1", "", "error negative-delay 2"),
        ("USE a,8,4", "", "warning overload 2"),
        ("SEIZE a | SEIZE p | RELEASE p", "", "error never-released 2"),
        ("ADVANCE 1", "AGENT {NAME:g, TRIGGER:v} | PROCEDURE v | SEIZE a | ENDPROCEDURE", "warning never-released 6"),
        ("IF (RANDOM < 0.9) | SEIZE a | ENDIF | RELEASE a", "", "warning not-held 5"),
        ("SEIZE a {PATIENCE:1} | IF (NOT P$OK) | PRINT 1 | ENDIF | RELEASE a", "", "warning not-held 6"),
        (f"SEIZE a | USE p,1 | RELEASE a | {OTHER} | SEIZE p | USE a,1 | RELEASE p", "", "warning opposite-order 8"),
        ("REST r | WAKE r", "", "error never-woken 2"),
        ("USE teller,1 | USE teler,1 | USE teller,1", "", "warning similar-place 3"),
        ("ASSIGN t,NORMAL(3,1) | ADVANCE P$t", "", "warning negative-delay 3"),
        ("USE p,20", "", "warning overload 2"),
        ("ASSIGN t,EXPONENTIAL(11) | USE a,P$t", "", "warning overload 3"),
        (LOTTERY.format(34), "", "warning overload 7"),
        (NESTED.format(34), "", "warning overload 7"),
        (f"USE a,6 | {OTHER} | IF (RANDOM < 0.5) | USE a,9 | ENDIF", "", "warning overload 2"),
    ],
)
def test_a_fault_is_found_at_its_line(blocks, rest, expected):
    assert found(blocks, rest) == [expected]


@pytest.mark.parametrize(
    ("blocks", "rest"),
    [
        ("IF (X$v) | SEIZE a | ENDIF | IF (X$v) | RELEASE a | ENDIF", ""),
        ("SEIZE a | IF (X$v) | RELEASE a | ENDIF | IF (NOT X$v) | RELEASE a | ENDIF", ""),
        ("SEIZE a {PATIENCE:1} | IF (P$OK == 0) | TERMINATE | ENDIF | RELEASE a", ""),
        ("SEIZE a {PATIENCE:1} | ASSIGN got,P$OK | IF (P$got) | RELEASE a | ENDIF", ""),
        ("REPEAT | SEIZE a {PATIENCE:1} | UNTIL (P$OK) | RELEASE a", ""),
        ("SEIZE p | RELEASE P$MEMBER", ""),
        ("SEIZE p | RELEASE m_1", ""),
        ('FOREACH i,[1,2] | SEIZE "m_P$i" | ENDFOREACH | RELEASE m_1 | RELEASE m_2', ""),
        ("SEIZE a | ENTER s | RELEASE.all", ""),
        ("ENTER s,2 | LEAVE s,1 | LEAVE s,1", ""),
        ("ACCESS b1,x | RIDE b1,y | ACCESS b2,y | RIDE b2,z | EXIT b2", ""),
        ("SEIZE a | CANCEL ID$", ""),
        ("SEIZE a | STOP", ""),
        ("SEIZE a | BATCH kit,2 | TERMINATE | GENERATE 10 | BATCH kit,2 | UNBATCH | RELEASE a", ""),
        ("CALL t | CALL g", "PROCEDURE t | SEIZE a | ENDPROCEDURE | PROCEDURE g | RELEASE a | ENDPROCEDURE"),
        ("SEIZE a | CALL g", "PROCEDURE g | IF (RANDOM < 0.5) | CALL g | ELSE | RELEASE a | ENDIF | ENDPROCEDURE"),
        ('ASSIGN n,"g" | SEIZE a | CALL P$n', "PROCEDURE g | RELEASE a | ENDPROCEDURE"),
        (f"SEIZE [a,b] | RELEASE.all | {OTHER} | SEIZE [b,a] | RELEASE.all", ""),
        (f"SEIZE c | SEIZE a | SEIZE b | RELEASE.all | {OTHER} | SEIZE c | SEIZE b | SEIZE a | RELEASE.all", ""),
        (f"SEIZE a | USE b,1 | RELEASE a | {OTHER} | SEIZE b | USE a,1 {{PATIENCE:1}} | PRINT P$OK | RELEASE b", ""),
        ("WAITUNTIL auto", ""),
        (f"REST r | {OTHER} | PICKUP r", ""),
        ('LOCK m_1 | ASSIGN i,1 | UNLOCK "m_P$i"', ""),
        ("ASSIGN.inc n | ADVANCE P$n", ""),
        ("REPEAT | ADVANCE P$t | ASSIGN t,1 | UNTIL (X$v)", ""),
        (f"ASSIGN t,1,1 | {OTHER} | ADVANCE P$t", ""),
        ("ASSIGN t,1 | SPAWN w", "PROCEDURE w | ADVANCE P$t | ENDPROCEDURE"),
        ("ADVANCE 1 {TO:gate_a} | ADVANCE 1 {TO:gate_a} | ADVANCE 1 {TO:gate_b} | ADVANCE 1 {TO:entrance2}", ""),
        ("ADVANCE max(0, NORMAL(5,2)) | ADVANCE NORMAL(10,1)", ""),
        ("IF (RANDOM < 0.5) | USE a,19 | ENDIF", ""),
        ("IF (R$(a,QUEUE) > 3) | TERMINATE | ENDIF | USE a,20", ""),
        ("USE a,20 {PATIENCE:5}", ""),
        ("USE p,19", ""),
        (LOTTERY.format(33), ""),
        (NESTED.format(33), ""),
        ("SEIZE a | IF (X$v == 1) | RELEASE a | ELSEIF (X$v == 2) | RELEASE a | ENDIF", ""),
        ("SEIZE a | SWITCH RANDINT(1,1) | CASE 1 | RELEASE a | TERMINATE | ENDCASE | ENDSWITCH", ""),
        ("SEIZE a | IF (X$v) | RELEASE a | ENDIF | IF (X$v) | TERMINATE | ENDIF | RELEASE a", ""),
        ("IF (RANDOM < 0.5) | SEIZE a | ASSIGN n,1 | ENDIF | IF (NOT P$n) | TERMINATE | ENDIF | RELEASE a", ""),
        ("SEIZE a | FOREACH i,[1,2] | IF (P$i == 2) | RELEASE a | ENDIF | ENDFOREACH", ""),
        ("SEIZE a {PATIENCE:1} | IF (P$OK == 0 OR AC1$ < 0) | TERMINATE | ENDIF | RELEASE a", ""),
        (f"REST r | WAKE r2 | {OTHER} | WAKE r | REST r2", "RESTROOM {NAME:r2}"),
        ("WAKE r | REST r", ""),
        ("ASSIGN t,NORMAL(1,2) | IF (P$t > 0) | ADVANCE P$t | ENDIF", ""),
        ("ADVANCE 1 {TO:east} | ADVANCE 1 {TO:west} | USE mill,1 | USE fill,1 | USE deskA,1 | USE deskB,1", ""),
        ("SWITCH RANDOM | CASE <,0.4 | ENDCASE | CASE <,0.7 | ENDCASE | ENDSWITCH", ""),
        ("STATE f,go | STATE f,halt", LIGHTS),
        (f"SEND ch,1 | {OTHER} | RECEIVE ch,item", ""),
        (f"WAITUNTIL open | {OTHER} | WAITCHECK open", ""),
        ("STOCKOUT k,bolt | STOCKIN k,bolt", ""),
        ("BELT.stop b1 | BELT.start b1", ""),
    ],
)
def test_a_sound_model_has_no_findings(blocks, rest):
    assert found(blocks, rest) == []


def test_calls_that_multiply_are_given_up_with_a_note():
    levels = " | ".join(f"PROCEDURE p{n} | CALL p{n + 1} | CALL p{n + 1} | ENDPROCEDURE" for n in range(30))
    assert found("SEIZE a | CALL p0", f"{levels} | PROCEDURE p30 | ENDPROCEDURE") == ["note not-followed 1"]


def test_the_examples_and_the_reference_have_no_errors():
    reference = sorted(Path(__file__).parents[2].glob("docs/reference/examples/*.gpp"))
    assert [one for path in all_examples() for one in static_diagnostics(sojourn.load(path))] == []
    findings = [one for path in reference for one in static_diagnostics(sojourn.load(path))]
    assert len(findings) < len(reference) / 20
    assert {one.severity for one in findings} <= {"warning"}


def test_check_and_the_editors_show_the_findings(tmp_path):
    text = "GENERATE 10\nSEIZE desk\nTERMINATE"
    (tmp_path / "leak.gpp").write_text(text)
    done = call("check", tmp_path / "leak.gpp")
    assert done.returncode == 1
    assert call("check", "bank").returncode == 0
    assert "leak.gpp:2:1: error: desk is taken here and never given back [never-released]" in done.stderr
    (problem,) = assist.diagnostics(read_program(text, "leak.gpp"))
    assert (problem.span.line, problem.severity, problem.hint) == (2, "warning", "add RELEASE desk on every path")
