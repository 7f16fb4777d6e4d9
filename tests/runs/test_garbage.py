import gc
import sys

import pytest

import sojourn
from sojourn.kernel.entity import Entity

CROWD = 12_000
QUEUE = f"""RUN {{UNTIL:1}}
GENERATE 0,0,0,{CROWD}
  USE desk,2
ENDGENERATE
"""


def entities_kept():
    return sum(type(one) is Entity for one in gc.get_objects())


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: 5 * CROWD)
    gc.collect()
    return sojourn.parse(QUEUE)


def test_a_large_run_is_freed_when_it_has_given_its_result(model):
    before = entities_kept()
    assert model.run().entities["inside"] == CROWD
    assert entities_kept() - before < 10


def test_a_study_keeps_at_most_its_last_large_run(model):
    before = entities_kept()
    sojourn.replicate(model, 5, workers=1)
    assert entities_kept() - before < CROWD + 10
