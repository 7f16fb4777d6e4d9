"""The rosters that an optimisation found, in the form in which the model has them."""

from __future__ import annotations

import json
from collections.abc import Iterator

from sojourn.files.roster.headings import TOTAL, names
from sojourn.kernel.timeline import HOUR
from sojourn.results.html import Code, Part
from sojourn.results.html.staffing import week_charts
from sojourn.results.layout import Marked, grid
from sojourn.runs.staffing import Roster
from sojourn.runs.units import seconds_per_unit
from sojourn.studies.analysis.intervals import estimate
from sojourn.studies.findings import Rows, setting_text
from sojourn.studies.optimization_findings import WEEKS_DRAWN, Candidate, OptimizationFindings

_WRITTEN_KEYS = {"hours", "staff", "breaks", "cost", "name"}
_RESOURCES_DRAWN = 6


def roster_parts(found: OptimizationFindings) -> Iterator[Part]:
    """Yields each roster as a table that shows what has changed, and what that means for each resource."""
    if found.winner is None:
        return
    for name, given in found.given_rosters.items():
        yield _table(given, found.winner.params[name])
    if found.present:
        rows = []
        for given in found.given_rosters.values():
            now, then = (_workload(found, one, given.resource) for one in (found.present, found.winner))
            rows.append([given.resource, *map(_from_to, now, then)])
        yield grid("Work and cost over the run", ["Staff", "Hours on duty", "Busy", "Hours of overtime", "Cost"], rows)


def demand_parts(found: OptimizationFindings) -> Iterator[Part]:
    """Yields charts of staff against demand, now and under the roster found. The resources that were varied lead."""
    if not found.weeks:
        return
    runs = [run for own in found.weeks.values() for run in own]
    staffed = [name for name, week in runs[0].items() if week["has_staff"] and all(name in run for run in runs)]
    for name in sorted(staffed, key=lambda name: name not in found.rosters)[:_RESOURCES_DRAWN]:
        yield from week_charts({f"{name} {when}": [run[name] for run in own] for when, own in found.weeks.items()})
    if staffed:
        yield f"Each is from {WEEKS_DRAWN} replications. Demand above the staff on duty is a queue, or overtime."


def usage_parts(found: OptimizationFindings) -> Iterator[Part]:
    """Yields what to paste to use the rosters."""
    params, settings = found.params or {}, []
    for name, given in found.given_rosters.items() if params else ():
        rows = found.rosters[given.resource]
        if all(row.keys() <= _WRITTEN_KEYS for row in rows):
            yield f"To keep the roster of {given.resource}, paste this into the model:"
            yield Code(_written(rows, found.model.dialect == "python"))
        else:
            settings.append(f'--set "{name}={setting_text(params[name])}"')
    if settings:
        yield "To run the model with this roster, load the file that --roster-csv writes, or add:"
        yield Code("\n".join(settings))


def _workload(found: OptimizationFindings, candidate: Candidate, resource: str) -> list[str]:
    """Returns a resource's hours on duty, busy share, hours of overtime and cost."""
    sample = candidate.runs.sample
    capacity, busy, overtime, cost = (
        sample.at("resources", resource, figure) for figure in ("mean_capacity", "utilization", "overtime", "cost")
    )
    hours = seconds_per_unit(found.measures.unit, "have shifts") / HOUR
    on_duty = capacity * (sample.at("time") - found.measured_from)
    columns = (on_duty * hours, ",.0f"), (busy, ".0%"), (overtime * hours, ",.0f"), (cost, ",.0f")
    return [f"{mean.mean:{form}}" if (mean := estimate(values)).n else "–" for values, form in columns]


def _from_to(now: str, then: str) -> str:
    return now if now == then else f"{now} → {then}"


def _table(given: Roster, staff: list[float]) -> Part:
    """Lays out the resource's own rows."""
    rows = {shift.row: dict(given.rows[shift.row]) for shift in given.shifts}
    for shift, count in zip(given.shifts, staff, strict=True):
        rows[shift.row][shift.column] = count if count == shift.staff else Marked(f"{shift.staff:g} → {count:g}")
    headings = [one for one in dict.fromkeys(key for row in rows.values() for key in row) if not TOTAL.fullmatch(one)]
    # The title has the role. In print, a wide table repeats its first column, which must tell the rows apart.
    headings = [one for one in headings if not all(names(str(row.get(one)), given.resource) for row in rows.values())]
    cells = [[setting_text(row.get(heading, "")) for heading in headings] for row in rows.values()]
    staffed = {shift.column for shift in given.shifts}
    texts = [at for at, heading in enumerate(headings) if heading not in staffed]
    return grid(f"The roster of {given.resource}", headings, cells, texts)


def _written(rows: Rows, in_python: bool) -> str:
    if in_python:
        return "shifts=[" + ",\n        ".join(json.dumps(row, ensure_ascii=False) for row in rows) + "]"
    pairs = ((f"{key}:{json.dumps(cell, ensure_ascii=False)}" for key, cell in row.items()) for row in rows)
    return "SHIFTS:[" + ",\n        ".join("{" + ", ".join(row) + "}" for row in pairs) + "]"
