"""A live run in a thread of its own, for a test that plays the plant."""

import threading
from contextlib import contextmanager
from textwrap import dedent

from services import PATIENCE, eventually

import sojourn
from sojourn.twin import Live, replay


class Twin:
    def __init__(self, model, record, **options):
        self.run = model.start()
        self.live = Live(self.run, record=record, **options)
        self.error = None
        self.thread = threading.Thread(target=self._drive, daemon=True)
        self.thread.start()

    def _drive(self):
        try:
            with self.live:
                self.live.complete(lambda live: setattr(self, "result", live.result()))
        except Exception as error:
            self.error = error
        self.result = self.live.result()

    def until(self, condition):
        """Waits until the result so far meets the condition."""
        try:
            eventually(lambda: self.error or (hasattr(self, "result") and condition(self.result)))
        except AssertionError:
            raise AssertionError(f"the twin never got there:\n{self.result}\n{self.log}") from None
        if self.error:
            raise self.error

    def until_state(self, state):
        self.until(lambda result: all(bridge["state"] == state for bridge in result.bridges.values()))

    def until_value(self, name, value):
        self.until(lambda result: result.savevalues[name] == value)

    def until_it_ends(self):
        self.until(lambda result: not self.thread.is_alive())

    @property
    def log(self):
        return "\n".join(line["text"] for line in self.result.log)


@contextmanager
def twin(folder, text, **options):
    """On leaving, the run is stopped, and its recording must replay to the very same result."""
    model = sojourn.parse("RUN {UNIT:seconds}\n" + dedent(text), folder=folder)
    record = folder / f"run{len(list(folder.glob('run*.inputs.jsonl')))}.inputs.jsonl"
    running = Twin(model, record, **options)
    try:
        yield running
    finally:
        running.live.stop()
        running.thread.join(PATIENCE)
    if running.error:
        raise running.error
    assert replay(model, record).data == running.result.data


def finished(folder, text, **options):
    """A twin that has run to its end."""
    with twin(folder, text, **options) as running:
        running.until_it_ends()
    return running
