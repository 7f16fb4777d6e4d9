"""Large models: an event's work does not grow with them, and the indexes choose what a plain scan would."""

import math

import pytest
from kernel.lending.large_models import DRAWN, MODELS, WRITTEN, set_up
from reference.comparison import compare
from reference.generator import generate
from support import lines_to

import sojourn
from sojourn import processes as sp
from sojourn.components.fleet import runtime as fleet
from sojourn.components.stock import runtime as stock
from sojourn.kernel import queueing
from sojourn.kernel.lending import eviction, group, serving, units
from sojourn.kernel.lending.arbiter import LendingArbiter

pytestmark = pytest.mark.skipif(sojourn.COMPILED, reason="compiled code has no lines to count, and fixed thresholds")


def model_of(name):
    return sojourn.parse(f"INITIAL n,40\nINITIAL sum,0\nINITIAL done,0\n{(MODELS | DRAWN)[name]}")


def index_above(monkeypatch, size):
    monkeypatch.setattr(queueing, "SHORT", size)
    monkeypatch.setattr(queueing, "LONG", size)
    monkeypatch.setattr(units, "_FEW", size)
    monkeypatch.setattr(serving, "_FEW", size)
    monkeypatch.setattr(fleet, "_FEW", size)
    monkeypatch.setattr(stock, "_FEW", size)
    monkeypatch.setattr(group, "_FEW", size)
    monkeypatch.setattr(eviction, "_FEW", size)


def lines_run(model, n=None):
    """How many lines of Python a unit of work takes, once the model has filled."""
    run = model.start(params={} if n is None else {"n": n}, until=1000)
    run.complete(to=20)
    done = run.result().savevalues["done"]
    count = lines_to(run, 60)
    return count / (run.result().savevalues["done"] - done)


@pytest.mark.parametrize("name", MODELS | DRAWN)
def test_work_does_not_grow_with_the_model(name, monkeypatch):
    # The search of the whole run for a deadlock is rationed by the wall clock.
    monkeypatch.setattr(LendingArbiter, "search_all", lambda self, sim: None)
    model = model_of(name)
    large, small = lines_run(model, 600), lines_run(model, 60)
    assert large < 2 * small


@pytest.mark.parametrize("name", MODELS)
def test_indexes_choose_what_a_scan_would(name, monkeypatch):
    monkeypatch.setattr(queueing, "LONG", queueing.SHORT)
    indexed = model_of(name).run(until=120)
    index_above(monkeypatch, math.inf)
    scanned = model_of(name).run(until=120)
    assert indexed.savevalues["done"] > 5
    assert (indexed.savevalues, indexed.resources) == (scanned.savevalues, scanned.resources)


@pytest.mark.parametrize("name", MODELS | DRAWN)
def test_indexes_are_built_again_after_a_snapshot(name, tmp_path):
    model = model_of(name)
    run = model.start(until=60)
    run.complete(to=30.2)
    sojourn.save(run, tmp_path / "run.snapshot")
    assert sojourn.resume(model, tmp_path / "run.snapshot").run(until=60).data == model.run(until=60).data


@pytest.mark.parametrize("name", WRITTEN)
def test_work_does_not_grow_with_the_text(name):
    dialect = "classic" if name.startswith("classic") else None
    large, small = (lines_run(sojourn.parse(WRITTEN[name](n), dialect=dialect)) for n in (200, 20))
    assert large < 2 * small


@pytest.mark.parametrize("order", ["SETUP_TIME(machine)", "[P$due - AC1$,-ID$]", "P$due - AC1$ - ID$"])
def test_an_order_that_cannot_be_split_still_looks_at_everyone(order, monkeypatch):
    model = sojourn.parse("INITIAL n,40\nINITIAL sum,0\n" + set_up(order, ", FACTOR:(1 + ID$ % 7)"))
    indexed = model.run(until=120)
    index_above(monkeypatch, math.inf)
    assert indexed.data == model.run(until=120).data


def test_a_large_pool_draws_each_free_member_alike():
    # Of 20 members, 4 are in use. Three units are taken of members with two each: both of one, and one of another.
    members = "".join(f"FACILITY {{NAME:m{at}, CAPACITY:2}}\n" for at in range(20))
    result = sojourn.parse(
        f"""{members}POOL {{NAME:desks, MEMBERS:[{",".join(f"m{at}" for at in range(20))}], RULE:RANDOM}}
GENERATE 0,0,0,2
  USE [m0,m7,m8,m19],1e9
ENDGENERATE
GENERATE 1
  USE desks,1 - 1e-9 {{UNITS:3}}
ENDGENERATE"""
    ).run(until=1600)
    used = [result.resources[f"m{at}"]["mean_occupied"] for at in range(20) if at not in (0, 7, 8, 19)]
    # A member's units in one grant have a variance of 5/16 - (3/16)^2.
    assert used == pytest.approx([3 / 16] * 16, abs=4 * math.sqrt((5 / 16 - 9 / 256) / 1600))


def test_a_classic_storage_admits_whom_a_scan_would(monkeypatch):
    model = sojourn.parse(
        """
Hall    STORAGE 7
        GENERATE ,,,60
Again   ASSIGN 1,(RN1@5+1)
        PRIORITY (RN1@3)
        ENTER Hall,P1
        SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        ADVANCE 2,1
        LEAVE Hall,P1
        ADVANCE 3,3
        TRANSFER ,Again
""",
        dialect="classic",
    )
    indexed = model.run(until=300)
    index_above(monkeypatch, math.inf)
    assert indexed.savevalues == model.run(until=300).savevalues != {}


def test_small_models_agree_with_the_reference_when_indexed(monkeypatch):
    index_above(monkeypatch, 0)
    for seed in range(100):
        assert not compare(generate(seed)).difference, f"seed {seed}"


@pytest.mark.parametrize("flips", [False, True])
def test_a_python_order_is_kept_only_if_it_reads_nothing_else(flips):
    sign, served = [1], []

    @sp.model
    def shop(env):
        machine = sp.Facility(env, "m", order=(lambda job: sign[0] * job["due"]) if flips else lambda job: job["due"])

        async def job(due):
            env.process["due"] = due
            await machine.use(1)
            served.append(due)
            sign[0] = -1 if len(served) > 3 else 1

        for due in range(40):
            env.spawn(job(due))

    shop.run()
    assert served == ([*range(5), *range(39, 4, -1)] if flips else list(range(40)))
