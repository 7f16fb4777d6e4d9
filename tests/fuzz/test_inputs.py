"""No input gives a traceback: each gives a result or a message."""

import pytest
from fuzzing import try_data, try_model, try_snapshot


@pytest.mark.parametrize("batch", range(4))
def test_models(batch):
    assert 10 < sum(map(try_model, range(150 * batch, 150 * batch + 150))) < 140


def test_data_files(tmp_path):
    assert 20 < sum(try_data(seed, tmp_path) for seed in range(200)) < 180


def test_snapshots():
    assert 10 < sum(map(try_snapshot, range(150))) < 140
