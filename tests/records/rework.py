"""Works every figure of every resource out again from a run's two files of records, and from nothing else."""

import re
from collections import Counter, defaultdict
from itertools import accumulate
from math import ceil, inf, isclose, isnan

import pandas as pd

HOLDING = ("held", "stalled")
QUANTILES = {"median_wait": 50, "p90_wait": 90, "p95_wait": 95, "p99_wait": 99}
MILEAGES = ("empty", "loaded", "unattended")


def read(path):
    """Returns the rows of the records and of the states, with any dates as the model's times."""
    reader = pd.read_parquet if path.suffix == ".parquet" else lambda one: pd.read_csv(one, dtype={"by": str})
    frames = reader(path), reader(path.with_suffix(f".states{path.suffix}"))
    run = frames[1][frames[1].kind == "run"].iloc[0]
    if not pd.api.types.is_number(run.end):
        origin = pd.to_datetime(frames[1].start, utc=True).min()
        for frame in frames:
            for name in {"queued", "start", "end"} & set(frame):
                frame[name] = (pd.to_datetime(frame[name], utc=True) - origin).dt.total_seconds() / 3600 / run.amount
    return [list(frame.itertuples(index=False)) for frame in frames]


def ratio(part, whole):
    return part / whole if whole else None


def as_waiters(waits):
    """Joins the stretches of an entity that overlap: in a class, the cases of one SELECT are one waiter."""
    joined = []
    for entity, wait in sorted(waits, key=lambda one: (one[0], one[1][2])):
        if joined and joined[-1][0] == entity and wait[2] < (last := joined[-1][1])[3]:
            joined[-1] = entity, (last[0], max(last[1], wait[1]), last[2], max(last[3], wait[3]), 1)
        else:
            joined.append((entity, wait))
    return joined


class Reworked:
    def __init__(self, records, states):
        # What came before a classic CLEAR is on another clock.
        states = states[max([at + 1 for at, one in enumerate(states) if one.state == "cleared"], default=0) :]
        self.states = defaultdict(list)
        for one in states:
            self.states[one.resource if one.kind != "run" else None, one.kind].append(one)
        (run,) = self.states[None, "run"]
        self.begin, self.now, self.first, self.hours = run.start, run.end, run.start_order, run.amount
        self.records, self.by_id = defaultdict(list), {one.request_id: one for one in records}
        # By resource: the times, the orders and the units of each stretch of holding, and who waited to have some back.
        self.held, self.victims = defaultdict(list), defaultdict(dict)
        # By member: the requests that a pool met with it.
        self.lent = defaultdict(dict)
        spells = [one for one in states if one.kind == "request"]
        for one in spells:
            if one.state in HOLDING:
                self.hold(self.by_id[one.request_id], one.resource, one.amount, one)
            else:
                # All that an entity loses at once has one place in the queue, until it has the first of it back.
                key, stretch = (one.entity_id, one.start_order), self.stretch(one, 1)
                self.victims[one.place][key] = min(stretch, self.victims[one.place].get(key, stretch))
        told = {one.request_id for one in spells}
        for one in records:
            self.records[one.resource].append(one)
            if one.start_order and one.request_id not in told:
                self.hold(one, one.unit, one.units, one)

    def hold(self, record, member, units, row):
        self.held[member].append(self.stretch(row, units))
        if member != record.resource and row.start_order == record.start_order:
            self.lent[member][record.request_id] = record

    def stretch(self, row, amount):
        return row.start, self.now if isnan(row.end) else row.end, row.start_order, row.end_order or inf, amount

    def waiting(self, record):
        order = record.start_order or record.end_order or inf
        return record.queued, record.queued + record.wait, record.queued_order, order, 1

    def length(self, start, end):
        return max(0.0, min(end, self.now) - max(start, self.begin))

    def area(self, stretches):
        return sum(amount * self.length(start, end) for start, end, _, last, amount in stretches if last >= self.first)

    def last(self, stretches):
        return sum(amount for *_, order, amount in stretches if order == inf)

    def mean(self, stretches):
        return self.area(stretches) / (self.now - self.begin)

    def peak(self, stretches):
        changes = Counter()
        for _, _, first, last, amount in stretches:
            changes[max(first, self.first)] += amount
            changes[max(last, self.first)] -= amount
        return max(accumulate(changes[order] for order in sorted(changes)), default=0)

    def of(self, name, kind, *states):
        return [one for one in self.states[name, kind] if not states or one.state in states]

    def total(self, name, level):
        rows = self.of(name, "level", level)
        return sum(one.amount * time for one in rows if (time := self.length(one.start, one.end)))

    def final(self, name, level):
        return sum(one.amount for one in self.of(name, "level", level) if one.open)

    def count(self, name, what):
        return sum(one.start_order >= self.first for one in self.of(name, "count", what))

    def losses(self, name, state):
        rows = self.of(name, "request", state)
        return len({(one.entity_id, one.start_order) for one in rows if one.start_order > self.first})

    def of_requests(self, own, lent, waiting):
        waits = sorted([one.wait for one in own if one.start_order > self.first])
        waits = [0.0 for one in lent if one.start_order > self.first] + waits
        ended = Counter(one.outcome for one in own if one.end_order > self.first)
        return {name: waits[ceil(len(waits) * at / 100) - 1] if waits else None for name, at in QUANTILES.items()} | {
            "entries": len(waits),
            "mean_wait": ratio(sum(waits), len(waits)),
            "max_wait": max(waits, default=None),
            "share_waited": ratio(sum(wait > 0 for wait in waits), len(waits)),
            "gave_up": ended["gave_up"],
            "dropped": ended["dropped"],
            "queue": self.last(waiting),
            "mean_queue": self.mean(waiting),
            "max_queue": self.peak(waiting),
        }

    def of_queue(self, name):
        own, lent = self.records[name], list(self.lent[name].values())
        pending = {one.start_order for one in self.of(name, "count", "pending")}
        waiting = [self.waiting(one) for one in own if one.queued_order not in pending]
        figures = self.of_requests(own, lent, [*waiting, *self.victims[name].values()])
        return figures | self.of_classes(name)

    def of_classes(self, name):
        by = {one.request_id: one.by for one in self.records[name] if isinstance(getattr(one, "by", None), str)}
        by |= {one.request_id: one.state for one in self.of(name, "class")}
        figures = {}
        for path in {tuple(one.split(", ")[:depth]) for one in by.values() for depth in (1, 2)}:
            ids = {at for at, one in by.items() if tuple(one.split(", ")[: len(path)]) == path}
            own, lent = (
                [one for one in rows if one.request_id in ids]
                for rows in (self.records[name], self.lent[name].values())
            )
            waiting = as_waiters([(one.entity_id, self.waiting(one)) for one in own])
            within = figures
            for label in path:
                within = within.setdefault("by", {}).setdefault(label, {})
            within |= self.of_requests(own, lent, [stretch for _, stretch in waiting])
        return figures

    def of_units(self, name):
        held, span = self.held[name], self.now - self.begin
        capacity, overtime = self.total(name, "capacity"), self.total(name, "overtime")
        at_work = self.total(name, "at_work") if self.of(name, "level", "sharing") else self.area(held)
        is_unlimited = any(one.amount == inf and one.end >= self.begin for one in self.of(name, "level", "capacity"))
        time_in = Counter()
        for one in self.of(name, "unit"):
            time_in[one.state] += self.length(one.start, one.end)
        return {
            "capacity": self.final(name, "capacity"),
            "occupied": self.last(held),
            "mean_occupied": self.mean(held),
            "max_occupied": self.peak(held),
            "busy": at_work - overtime - self.total(name, "held_failed"),
            "at_work": at_work,
            "time_busy": at_work,
            "mean_capacity": inf if is_unlimited else capacity / span,
            "max_capacity": max(
                [0, *(one.amount for one in self.of(name, "level", "capacity") if one.end >= self.begin)]
            ),
            "overtime": overtime,
            "locked": self.final(name, "locked"),
            "failed": self.final(name, "failed"),
            "failures": self.count(name, "failure"),
            "setups": self.count(name, "setup"),
            "diversions": self.count(name, "diversion"),
            "preemptions": self.losses(name, "preempted"),
            "hand_overs": self.losses(name, "handed_over"),
            "time_in": time_in,
        }

    def of_moves(self, name):
        moves = self.of(name, "move")
        figures = {f"{what}_{state}": 0.0 for what in ("time", "distance") for state in (*MILEAGES, "blocked")}
        for one in moves:
            if one.state != "standing" and one.start_order >= self.first:
                figures[f"time_{one.state}"] += one.end - one.start
                figures[f"distance_{one.state}"] += one.amount
        figures["distance"] = sum(figures[f"distance_{state}"] for state in MILEAGES)
        return figures | {"moving": int(moves[-1].state in MILEAGES), "place": moves[-1].place} if moves else {}

    def of_costs(self, name, figures):
        rates = Counter({one.state: one.amount for one in self.of(name, "rate")})
        hours = 0 if isnan(self.hours) else self.hours
        if self.of(name, "level", "rostered"):
            paid = rates["hour"] * self.total(name, "paid") + self.total(name, "wages")
            overtime = self.total(name, "held_past_shift")
        else:
            paid, overtime = rates["hour"] and rates["hour"] * self.total(name, "capacity"), figures["overtime"]
        bill = {
            "hour": paid * hours,
            "busy_hour": rates["busy_hour"] * (figures["at_work"] - self.total(name, "held_in_break")) * hours,
            "use": rates["use"] * figures["entries"],
            "overtime_hour": rates["overtime_hour"] * overtime * hours,
        }
        return {"cost": sum(bill.values()), "cost_of": bill}

    def own_figures(self, name):
        figures = self.of_queue(name) | self.of_units(name) | self.of_moves(name)
        return figures | self.of_costs(name, figures)

    def of_classic(self, name):
        """A classic report counts the units that entered, with those that were in use at the last RESET."""
        entries = sum(one.units for one in self.records[name] if one.start_order > self.first)
        entries += sum(units for _, _, first, last, units in self.held[name] if first < self.first <= last)
        return {"entries": entries, "mean_time": ratio(self.area(self.held[name]), entries)}

    def figures(self, name):
        if members := [self.own_figures(one.state) for one in self.of(name, "member")]:
            summed = [figure for figure, value in members[0].items() if isinstance(value, int | float)]
            figures = {figure: sum(one.get(figure) or 0 for one in members) for figure in summed} | self.of_queue(name)
        else:
            figures = self.own_figures(name)
        offered = figures["mean_capacity"] * (self.now - self.begin)
        figures["utilization"] = None if offered == inf else ratio(figures["busy"], offered)
        return {figure: None if value == inf else value for figure, value in figures.items()}


def compared(ours, theirs, path=""):
    """Gives the path of each figure of a report, with its value there and ours."""
    for name, value in theirs.items():
        if isinstance(value, dict):
            yield from compared(ours.get(name, {}), value, f"{path}{name}.")
        elif name != "kind":
            yield f"{path}{name}", value, ours[name] if name in ours or isinstance(ours, Counter) else "not given"


def check(path, result, tolerance=1e-9):
    """Returns the figures that a file's records give otherwise than the report, and those that are more than 0."""
    reworked, wrong, met = Reworked(*read(path)), [], set()
    for name, reported in result.resources.items():
        if reported["kind"] in ("facility", "storage", "pool", "fleet", "vehicle") and reworked.now > reworked.begin:
            figures = reworked.figures(name) | (reworked.of_classic(name) if "mean_time" in reported else {})
            for figure, theirs, ours in compared(figures, reported):
                are_numbers = all(isinstance(one, int | float) for one in (ours, theirs))
                if ours != theirs and not (are_numbers and isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)):
                    wrong.append(f"{name}.{figure} is {theirs} in the report, and {ours} from the records")
                if theirs:
                    met.add(re.sub(r"by\.[^.]*", "by", figure))
    return wrong, met
