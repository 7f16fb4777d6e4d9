"""The entry point in a worker, whether it is a local process or part of a cluster."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from sojourn.experiments.runs.periods import BetweenSlices
from sojourn.experiments.runs.replication import Plan, Returned, work
from sojourn.experiments.runs.shipping import files_read
from sojourn.running.model import Model

Task = Sequence[tuple[Plan, Sequence[int]]]

_MODELS_KEPT = 4
_models: dict[str, Model] = {}
_unpacking = threading.Lock()


class Parcel(NamedTuple):
    """A packed model. A large one goes without its `content`, unless the worker turns out not to have it."""

    key: str
    content: bytes | None
    watch_files: bool


def perform(model: Model, task: Task, watch_files: bool, between_slices: BetweenSlices = None) -> Returned:
    if not watch_files:
        return work(model, task, between_slices)
    with files_read() as files:
        returned = work(model, task, between_slices)
    return returned._replace(files=files)


def serve(parcel: Parcel, task: Task) -> Returned | None:
    """None asks for the parcel's content."""
    with _unpacking:
        if parcel.key not in _models:
            if parcel.content is None:
                return None
            if len(_models) == _MODELS_KEPT:
                del _models[next(iter(_models))]
            _models[parcel.key] = pickle.loads(parcel.content)()
        model = _models[parcel.key]
    return perform(model, task, parcel.watch_files)


def attend(parent: int) -> None:
    """Makes a local worker leave Ctrl-C to its parent, and end if that is killed."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    # Runs leave cycles behind, and each collection of those would otherwise go through every module too.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
