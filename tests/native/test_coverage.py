"""Lists the engine's functions that machine code cannot run, so that a change which adds one is noticed."""

import pytest
from all_models import MODELS, ROOT, loaded, name_of, settings_of

import sojourn
from sojourn.native import compiler

ORDINARY_ONLY = {
    "New.run": "a NEW block builds its part with the front end",
    "LendingArbiter.review": "it times the search that follows the first sign of a deadlock",
    "is_frame": "a value from Python is looked at",
}
QUICK = ("examples/warehouse.gpp", "examples/post_office.gps")
# Each takes about a second. With `rules.gpp`, the examples that ship have nearly every feature between them.
CASES = [
    pytest.param(path, id=name_of(path), marks=[] if name_of(path) in QUICK else [pytest.mark.slow])
    for path in [*(one for one in MODELS if "src" in one.parts[-5:]), ROOT / "tests/native/rules.gpp"]
]


def untranslated(model, monkeypatch, **settings):
    """The functions that a run can reach and that are outside the subset, or call Python, with the reasons."""
    monkeypatch.setattr(compiler, "_rehearse", lambda *_: None)
    run = model.start(engine="ordinary", **settings)
    run.advance(200)
    run.sim.printer = run.sim.population.on_growth = None
    program = compiler.translate(run.sim)
    run.close()
    return {where.rpartition(" in ")[2]: f"{reason} ({where})" for reason, where in program.refusals}


@pytest.mark.parametrize("path", CASES)
def test_nothing_else_is_outside_the_subset(path, monkeypatch):
    found = untranslated(loaded(path), monkeypatch, **settings_of(path))
    assert [reason for function, reason in found.items() if function not in ORDINARY_ONLY] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["packing_line", "parcel_sorter", "repair_shop", "urgent_care", "warehouse"])
def test_a_replication_is_in_the_subset_from_its_start_to_its_figures(name, monkeypatch):
    monkeypatch.setattr(compiler, "_rehearse", lambda *_: None)
    run = loaded(ROOT / f"src/sojourn/examples/{name}.gpp").start()
    run.sim.population.on_growth = None
    refusals = compiler.translate(run.sim, from_start=True).refusals
    assert [where for _, where in refusals if where.rpartition(" in ")[2] not in ORDINARY_ONLY] == []


def test_a_function_outside_the_subset_is_noticed(monkeypatch):
    model = sojourn.parse('GENERATE 1\nNEWTABLE {NAME:"t_ID$"}\nTERMINATE 1\nSTART 500')
    assert list(untranslated(model, monkeypatch)) == ["New.run"]
