"""Both engines give the same results, printed lines and errors: in one go, switching at random, and through snapshots.

Optimising takes seconds a model, so it is done for a sample. `differential.py` does it for any number.
"""

import pytest
from all_models import FILES, ROOT, name_of
from native.differential import KINDS, case, compare

import sojourn
from sojourn.native.state import NativeState

EXAMPLES = {path.name: at for at, path in enumerate(FILES) if "src" in path.parts[-5:]}
OPTIMISED = [("files", EXAMPLES[name]) for name in ("bank.gpp", "emergency.gpp", "print_shop.gps", "thermostat.gpp")]
OPTIMISED += [("random", 1), ("reference", 1), ("mixed", 1)]
EVERY = [pytest.param("files", at, id=name_of(path)) for at, path in enumerate(FILES)]
EVERY += [(kind, number) for kind in KINDS[1:] for number in (2, 3)]
WAITING = """
    FACILITY {NAME:machine}
    SCHEDULE {RESOURCE:machine, STEPS:[[8,1],[16,0]], REPEAT:1}
    FAILURE {RESOURCE:machine, AFTER:EXPONENTIAL(9), REPAIR:2}
    CONDITIONS {NAME:ready, EXPRESSION:(R$(machine,CAPACITY) > R$(machine,FAILED)), AUTO:1}
    GENERATE 0,0,0,1
      REPEAT
        WAITUNTIL ready
        ADVANCE EXPONENTIAL(3)
        SAVEVALUE.inc done
      UNTIL (X$done >= 300)
    TERMINATE
"""
FAILING = """
    INITIAL sizes,[1,2,3]
    GENERATE EXPONENTIAL(1)
    ADVANCE X$sizes[floor(ID$/100)]
    TERMINATE
"""


def test_the_engines_agree_on_an_example(unoptimised):
    assert compare(*case("files", EXAMPLES["bank.gpp"])).native_steps > 100


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "number"), OPTIMISED)
def test_optimised_code_agrees(kind, number):
    assert compare(*case(kind, number)).native_steps > 100


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "number"), EVERY)
def test_the_engines_agree_on_every_model(kind, number, unoptimised):
    try:
        model, settings = case(kind, number)
        model.start(**{name: value for name, value in settings.items() if name != "records"}).close()
    except sojourn.ModelError:
        pytest.skip("it is refused before it runs")
    account = compare(model, settings)
    assert account.native_steps or account.traps or account.reason


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rules.gpp", "functions.gpp", "library.gps"])
def test_machine_code_has_all_the_rules_of_serving_and_all_the_functions(name):
    account = compare(sojourn.load(ROOT / "tests/native" / name), {})
    assert account.native_steps > 1000
    assert not account.traps


@pytest.mark.slow
def test_machine_code_sees_that_a_shift_or_a_repair_will_end_a_wait(unoptimised):
    account = compare(sojourn.parse(WAITING), {})
    assert account.native_steps > 1000
    assert not account.traps


def test_an_error_has_the_same_text(unoptimised):
    account = compare(sojourn.parse(FAILING), {"until": 1000})
    assert account.native_steps > 100
    assert account.traps


def test_the_comparison_notices_a_difference(monkeypatch, unoptimised):
    call = NativeState.call
    monkeypatch.setattr(NativeState, "call", lambda state, steps, until: call(state, steps, until * 0.9))
    with pytest.raises(AssertionError, match="in one go"):
        compare(sojourn.parse(FAILING), {"until": 50})
