import pytest

import sojourn
from sojourn.examples import find_example


def test_the_packing_line_accounts_for_all_its_time():
    result = sojourn.load(find_example("packing_line")).run()
    filler, packer = (result.resources[name]["time_in"] for name in ("filler", "packer"))
    packed = result.savevalues["packed"]
    assert sum(filler.values()) == pytest.approx(20 * 1440) == sum(packer.values())
    assert filler["off_shift"] == pytest.approx(20 * 540) == packer["off_shift"]
    assert filler["changeover"] == pytest.approx(15 * (result.savevalues["started"] // 100), abs=15)
    assert packer["working"] == pytest.approx(1.8 * packed, rel=0.01)
    # A jam every 60 minutes of work, and 6 minutes to clear it.
    assert packer["failed"] == pytest.approx(packer["working"] / 10, rel=0.25)


def test_a_longer_buffer_blocks_the_filler_less():
    model = sojourn.load(find_example("packing_line"))
    short, long = (model.run(params={"buffer": places}) for places in (1, 30))
    assert long.resources["filler"]["time_in"]["blocked"] < short.resources["filler"]["time_in"]["blocked"] / 2
    assert long.savevalues["cases_a_day"] > short.savevalues["cases_a_day"]
