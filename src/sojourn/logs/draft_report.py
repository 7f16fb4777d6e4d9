"""The report on a draft: what the log showed, and what the model has for it."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import numpy as np

from sojourn.errors import counted
from sojourn.logs.log import duration_text
from sojourn.logs.week import hours_text
from sojourn.logs.writing.model import ModelWriter
from sojourn.results.html import Code, Heading, Page, Part, Section, Tile, charts
from sojourn.results.layout import Grid, figure_text

_ROWS_IN_A_TERMINAL = 30
_CAUSES = ("The outside world", "Opening hours", "A resource")


def activities(writer: ModelWriter) -> list[dict[str, Any]]:
    """Returns a row for each task, with times in the model's unit."""
    process, rows = writer.process, []
    for step, one in process.behaviours.items():
        if process.steps[step].kind in ("work", "take") or (one.branches and one.delay):
            time = one.duration and float(np.average(one.duration.outcomes, weights=one.duration.weights))
            row = {"activity": process.label(step), "count": one.count, "resource": writer.staff.seized.get(step)}
            row["duration"] = time and time / writer.seconds
            row |= {f"{cause}_wait": wait / writer.seconds for cause, wait in one.wait._asdict().items()}
            rows.append(row | {"keeps_own_cases": process.resources.loyalty.get(step, 0.0)})
    return rows


def _deciding(writer: ModelWriter) -> list[str]:
    return list(dict.fromkeys(one.subject for one in writer.steps.conditions if one.kind in ("is", "above")))


def _side_by_side(writer: ModelWriter) -> list[list[list[str]]]:
    tasks = writer.process.tasks
    return [[[tasks.names[task] for task in branch] for branch in block] for block in tasks.blocks]


def tree(writer: ModelWriter, assumptions: list[str]) -> dict[str, Any]:
    """Returns what `--json` prints."""
    process, log = writer.process, writer.process.log
    teams = [
        {
            "name": name,
            "people": [log.resources[person] for person in team.people],
            "hours": hours_text(team.capacity() > 0),
            "staff": {one.name: one.value for one in writer.staff.staff if one.team == at},
        }
        for at, (name, team) in enumerate(zip(writer.staff.team_names, process.resources.teams, strict=True))
    ]
    about = {"log": log.source, "columns": log.columns, "cases": log.cases, "events": len(log.events)}
    about |= {"from": log.moment(log.spells[0, 0]), "until": log.moment(log.spells[-1, 1]), "unit": writer.unit}
    about |= {"cases_per_week": process.arrivals.per_week, "activities": activities(writer), "teams": teams}
    about["waits"] = {cause: wait / writer.seconds for cause, wait in process.waits_of_a_case()._asdict().items()}
    return about | {"side_by_side": _side_by_side(writer), "attributes": _deciding(writer), "assumptions": assumptions}


def page(
    writer: ModelWriter, assumptions: list[str], path: Path | None, reading: list[str], for_terminal: bool
) -> Page:
    """Returns the report. `reading` is how a command is told to read the log."""
    process, log = writer.process, writer.process.log
    span = f"from {log.moment(log.spells[0, 0])} to {log.moment(log.spells[-1, 1])}"
    lead = [f"{counted(log.cases, 'case')} and {counted(len(log.events), 'event')}, {span}."]
    lead.append("Columns: " + ", ".join(f'{role} "{name}"' for role, name in log.columns.items()) + ".")
    lead += [f"Wrote {', '.join(str(path.with_name(name)) for name in writer.files)}."] if path else []
    waits, stay = process.waits_of_a_case(), (log.departures() - log.arrivals()).mean()
    split = ", ".join(f"{duration_text(wait)} for {cause.lower()}" for cause, wait in zip(_CAUSES, waits, strict=True))
    lead.append(f"A case stays {duration_text(stay)} on average. It waits {split}.")
    overview: list[Part] = [
        Tile("Cases a week", figure_text(process.arrivals.per_week)),
        Tile("Mean stay", duration_text(stay)),
    ]
    shares = {cause: wait / (sum(waits) or 1) for cause, wait in zip(_CAUSES, waits, strict=True)}
    rates = (process.arrivals.rates.ravel() * process.arrivals.batches.mean()).tolist()
    line = charts.Line("Cases an hour", list(range(169)), [*rates, rates[-1]], steps=True)
    overview.append(charts.bars("What cases wait for", shares, share=True))
    overview.append(charts.series("Arrivals through the week", [line], x_label="Hours since Monday 00:00"))
    found = [" beside ".join(", then ".join(branch) for branch in block) for block in _side_by_side(writer)]
    routes: list[Part] = [f"Side by side: {one}." for one in found]
    routes += (
        [f"These attributes decide a route or a time: {', '.join(names)}."] if (names := _deciding(writer)) else []
    )
    varied = (f"{one.name}={one.value},{one.value + 1}" for one in writer.staff.staff)
    model, vary = shlex.quote(str(path)), next(varied, f"{writer.volume}=LOW,HIGH")
    tries = f"sojourn validate {model} {shlex.join(reading)}\nsojourn experiment {model} --vary {vary}"
    if staff := "".join(f" --staff {name}" for name in writer.staff.rostered.values()):
        tries += f'\nsojourn optimize {model}{staff} --subject-to "stay.p90 <= LIMIT"'
    sections = [
        Section("Overview", overview),
        Section("Activities", [_activity_grid(writer, for_terminal), *routes]),
        Section("Staff", [_staff_grid(writer, for_terminal)] if writer.staff.staff or writer.staff.rostered else []),
        Section(
            "Assumed",
            [*[Heading("Assumed")] * for_terminal, *(f"- {one}" if for_terminal else one for one in assumptions)],
        ),
        Section("Next", [*[Heading("Next")] * for_terminal, Code(tries)] if path else []),
        Section("The model", [] if for_terminal else [Code(next(iter(writer.files.values())))]),
    ]
    return Page(log.source, lead, sections, "Draft")


def _grid(title: str, headings: list[str], rows: list[list[str]], texts: tuple[int, ...], for_terminal: bool) -> Grid:
    shown = rows[:_ROWS_IN_A_TERMINAL] if for_terminal else rows
    return Grid(title, headings, shown, texts, len(rows) - len(shown))


def _activity_grid(writer: ModelWriter, for_terminal: bool) -> Grid:
    times = ("duration", "outside_wait", "calendar_wait", "resource_wait")
    rows = [
        [
            row["activity"],
            f"{row['count']:,}",
            *("–" if row[key] is None else duration_text(row[key] * writer.seconds) for key in times),
        ]
        for row in sorted(activities(writer), key=lambda row: -row["count"])
    ]
    headings = ["Activity", "Count", "Work", "Outside world", "Opening hours", "Resource"]
    return _grid("Mean work, and mean waits by their cause", headings, rows, (0,), for_terminal)


def _staff_grid(writer: ModelWriter, for_terminal: bool) -> Grid:
    rows = [[one.name, str(one.value), one.hours] for one in writer.staff.staff]
    rows += [[name, "", f"as {role} in {writer.staff.roster_file}"] for role, name in writer.staff.rostered.items()]
    return _grid(
        "Staff", ["Name" if writer.staff.rostered else "INITIAL", "Value", "Hours"], rows, (0, 2), for_terminal
    )
