"""The examples with vehicles and conveyors, against what their flows must add up to."""

import pytest

import sojourn
from sojourn.examples import all_examples


def example(name, **settings):
    return sojourn.load(next(path for path in all_examples() if path.stem == name)).run(**settings)


def test_the_carriers_walk_the_routes_of_the_plans():
    result = example("repair_shop", until=101_000)
    parts, fleet = result.tables["time_in_shop"]["count"], result.resources["carrier"]
    metres = (2 * (57 + 44 + 44 + 20 + 57) + (47 + 44 + 57) + 3 * (37 + 44 + 44 + 57) + 2 * (57 + 44 + 47)) / 8
    assert fleet["distance_loaded"] / parts == pytest.approx(metres, rel=0.015)
    assert fleet["time_busy"] == pytest.approx(fleet["distance"] / 20 + 2 * fleet["entries"], rel=0.001)


def test_the_sorters_loop_holds_what_littles_law_says():
    result = example("parcel_sorter", until=15_600)
    rounds = result.tables["extra_rounds"]
    metres = (9 + 23 + 36 + 50) / 4 + 59 * rounds["mean"]
    assert rounds["mean"] > 0.1
    cells = rounds["count"] / 15_000 * 1.25 * metres / 1.5
    assert result.resources["loop"]["mean_occupied"] == pytest.approx(cells, rel=0.03)
