"""The columns of the records, with one name and type each however many runs and batches there are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sojourn.kernel.conversion import plain_number
from sojourn.kernel.records.record import OUTCOMES
from sojourn.kernel.records.states import KINDS
from sojourn.kernel.values import fold
from sojourn.results.records.batch import Batch, Floats
from sojourn.results.records.recording import Clock, RunRecords
from sojourn.results.records.survey import Held

Kind = Literal["whole", "number", "time", "text"]

_OWN: dict[str, Kind] = {
    "case": "whole",
    "activity": "text",
    "resource": "text",
    "unit": "text",
    "queued": "time",
    "start": "time",
    "end": "time",
    "wait": "number",
    "suspended": "number",
    "outcome": "text",
    "replication": "whole",
    "warmup": "whole",
    "by": "text",
    "units": "number",
    "unit_time": "number",
    "request_id": "whole",
    "entity_id": "whole",
    "queued_order": "whole",
    "start_order": "whole",
    "end_order": "whole",
}
_OF_STATES: dict[str, Kind] = {
    "resource": "text",
    "kind": "text",
    "state": "text",
    "amount": "number",
    "start": "time",
    "end": "time",
    "open": "whole",
    "replication": "whole",
    "unit": "whole",
    "entity_id": "whole",
    "request_id": "whole",
    "place": "text",
    "start_order": "whole",
    "end_order": "whole",
}


class Column(NamedTuple):
    """Some rows of a column: numbers, of which NaN is empty; or places in `texts`, of which -1 is."""

    values: NDArray[Any]
    texts: Sequence[str] = ()

    @property
    def is_constant(self) -> bool:
        """Whether all its rows are the same. Most columns that are not show that in their last."""
        values = self.values
        return values.strides == (0,) or bool(values[0] == values[-1] and (values == values[0]).all())


Block: TypeAlias = dict[str, Column]


class Table:
    """Some runs' rows of one kind. `kinds` gives each column's kind, by its name and in order."""

    def __init__(self, runs: Sequence[RunRecords], kinds: dict[str, Kind]) -> None:
        self.runs = runs
        self.kinds = dict(kinds)
        self.clock = runs[0].clock if runs else Clock(1.0, None, "")
        self.has_part_seconds = any(run.survey.has_part_seconds for run in runs)

    def block(self, run: RunRecords, batch: Batch) -> Block:
        """Returns its rows in a batch, as columns by name; or no columns, if it has none there."""
        raise NotImplementedError

    def blocks(self) -> Iterator[Block]:
        """Gives all its rows, a batch at a time."""
        return filter(None, (self.block(run, batch) for run, batch in batches_of(self.runs)))


def batches_of(runs: Sequence[RunRecords]) -> Iterator[tuple[RunRecords, Batch]]:
    """Gives each batch of some runs, with its run."""
    return ((run, batch) for run in runs for batch in run.batches())


def parts_of(block: Block, most: int) -> Iterator[Block]:
    """Gives a block in parts of at most so many rows."""
    for first in range(0, size_of(block), most):
        yield rows_of(block, slice(first, first + most))


def size_of(block: Block) -> int:
    """Returns how many rows a block has."""
    return len(block["start"].values)


def rows_of(block: Block, which: Any) -> Block:
    """Returns some rows of a block."""
    return {name: Column(column.values[which], column.texts) for name, column in block.items()}


def joined_column(parts: Sequence[Column], is_text: bool) -> Column:
    """Returns the rows of some parts of a column, one after the other."""
    if len(parts) == 1:
        return parts[0]
    if not is_text:
        return Column(np.concatenate([np.empty(0), *[part.values for part in parts]]))
    texts: list[str] = []
    places, shared, first = [np.empty(0, np.int32)], None, 0
    for part in parts:
        if part.texts is not shared:
            shared, first = part.texts, len(texts)
            texts += part.texts
        places.append(np.where(part.values < 0, -1, part.values + first) if first else part.values)
    return Column(np.concatenate(places), texts)


def joined_block(table: Table, blocks: Sequence[Block]) -> Block:
    """Returns the rows of some blocks, one after the other."""
    return {name: joined_column([one[name] for one in blocks], kind == "text") for name, kind in table.kinds.items()}


class StateTable(Table):
    """The states of some runs' resources."""

    def __init__(self, runs: Sequence[RunRecords]) -> None:
        super().__init__(runs, _OF_STATES)

    def block(self, run: RunRecords, batch: Batch) -> Block:
        return {name: self._column(run, batch, name) for name in self.kinds} if batch.states.size else {}

    def _column(self, run: RunRecords, batch: Batch, name: str) -> Column:
        if name == "replication":
            return Column(np.broadcast_to(float(run.replication), batch.states.shape[1]))
        if name == "kind":
            return Column(batch.state(name).astype(np.int32), KINDS)
        return named(run, batch.state(name)) if self.kinds[name] == "text" else Column(batch.state(name))


class RecordTable(Table):
    """The records of some runs, with a column for each of the entities' parameters unless it is to be `bare`."""

    def __init__(self, runs: Sequence[RunRecords], bare: bool = False) -> None:
        super().__init__(runs, _OWN)
        self._held: dict[str, Held] = {}
        spelled: dict[str, str] = {}
        for run in runs:
            for slot, name in enumerate(run.parameter_names):
                # The others are the engine's own, under names that no model can write.
                if not name.startswith(" ") and not name.endswith("$"):
                    held = run.survey.held[slot] if slot < len(run.survey.held) else Held.NOTHING
                    self._held[fold(name)] = self._held.get(fold(name), Held.NOTHING) | held
                    spelled.setdefault(fold(name), name)
        self._case = self._held.pop("case", Held.NOTHING)
        self.kinds["case"] = _kind_of(self._case & ~(Held.STRUCTURE | Held.BLANK))
        if not any(run.resets for run in runs):
            del self.kinds["warmup"]
        if not any(run.survey.has_classes for run in runs):
            del self.kinds["by"]
        # Each parameter's column, and its folded name.
        self._parameters: dict[str, str] = {}
        for key, held in self._held.items():
            if held != Held.STRUCTURE and not bare:
                name = spelled[key]
                while fold(name) in _OWN or (name != spelled[key] and fold(name) in self._held):
                    name = f"P${name}"
                self._parameters[name] = key
                self.kinds[name] = _kind_of(held)
        # Two tables that agree in this give the same rows for a batch.
        self.signature = (
            (self.kinds, self._held, self._case, self.has_part_seconds),
            [(run.resets, self._counts_from_0(run)) for run in runs],
        )

    def block(self, run: RunRecords, batch: Batch) -> Block:
        slots = {fold(name): slot for slot, name in enumerate(run.parameter_names)}
        return {name: self._column(run, batch, slots, name) for name in self.kinds} if batch.size else {}

    def _counts_from_0(self, run: RunRecords) -> bool:
        """0 is no case, unless the cases are numbered and one entity alone has it."""
        return Held.NUMBER in self._case and len(run.survey.without_case) == 1

    def _column(self, run: RunRecords, batch: Batch, slots: dict[str, int], name: str) -> Column:
        if name in self._parameters:
            key = self._parameters[name]
            return _parameter(batch, slots.get(key, len(batch.parameters)), self._held[key])
        if name == "case":
            return self._cases(run, batch, slots.get("case", len(batch.parameters)))
        if name == "replication":
            return Column(np.broadcast_to(float(run.replication), batch.size))
        if name == "warmup":
            return Column(batch.by_shape((batch.of_shapes("resets") < run.resets).astype(float)))
        if name == "outcome":
            return Column(batch.by_shape(batch.of_shapes(name).astype(np.int32)), OUTCOMES)
        if self.kinds[name] == "text":
            return Column(batch.by_shape(named(run, batch.of_shapes(name)).values), run.names)
        return Column(batch.cell(name))

    def _cases(self, run: RunRecords, batch: Batch, slot: int) -> Column:
        ids = batch.cell("entity_id")
        if not self._case & (Held.TEXT | Held.NUMBER):
            return Column(ids)
        numbers = batch.parameter(slot)
        lacks = (numbers == 0) & ((batch.cell("is_virtual") == 1) | (not self._counts_from_0(run)))
        codes = _codes(batch, slot)
        numbers = np.where(lacks | (np.isnan(numbers) & (codes < 0)), ids, numbers)
        return _as_text(numbers, codes, batch.texts) if Held.TEXT in self._case else Column(numbers)


def named(run: RunRecords, cells: Floats) -> Column:
    """Returns the names that the sheet's codes of resources and labels stand for."""
    codes = cells.astype(np.int32)
    codes[codes < -1] += len(run.names) + 1
    return Column(codes, run.names)


def _kind_of(held: Held) -> Kind:
    return (
        "text" if Held.TEXT in held else "number" if held & (Held.FRACTION | Held.STRUCTURE | Held.BLANK) else "whole"
    )


def _codes(batch: Batch, slot: int) -> NDArray[np.int32]:
    if batch.codes is None or slot >= len(batch.codes):
        return np.full(batch.size, -1, np.int32)
    places: NDArray[np.int32] = np.maximum(batch.codes[slot], -1)
    return places


def _parameter(batch: Batch, slot: int, held: Held) -> Column:
    if Held.TEXT not in held:
        return Column(batch.parameter(slot))
    if Held.NUMBER not in held:
        return Column(_codes(batch, slot), batch.texts)
    return _as_text(batch.parameter(slot), _codes(batch, slot), batch.texts)


def _as_text(numbers: Floats, codes: NDArray[np.int32], texts: list[str]) -> Column:
    is_number = ~np.isnan(numbers)
    distinct, places = np.unique(numbers[is_number], return_inverse=True)
    codes[is_number] = len(texts) + places
    return Column(codes, texts + [str(plain_number(number)) for number in distinct.tolist()])


def encodable(text: str) -> str:
    """Returns a text with "?" for half a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
