"""The text of a draft, and of the files beside it."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from sojourn.errors import counted
from sojourn.files.weekdays import DAYS
from sojourn.fitting.observations import seconds_in_unit
from sojourn.logs.discovery.backlog import Backlog
from sojourn.logs.discovery.process import Process
from sojourn.logs.log import DAY, HOUR, WEEK, date_text
from sojourn.logs.week import PER_HOUR
from sojourn.logs.writing.staff import StaffWriter
from sojourn.logs.writing.steps import StepWriter, choice
from sojourn.logs.writing.text import Names, comment, indented, literal, number, wrapped
from sojourn.logs.writing.times import Times
from sojourn.studies.findings import csv_text

_MOST_STAFF_LINES = 80
_SAMPLED_CASES = 1000
_UNFILLED = 0.05

_FOLLOW = """
; Takes steps until one chooses "end". Each sets P$next, and may look at P$last and P$before.
PROCEDURE follow,next
  ASSIGN last,"start"
  ASSIGN before,"start"
  WHILE (P$next != "end" AND P$steps < {most})
    ASSIGN step,P$next
    CALL P$step
    ASSIGN before,P$last
    ASSIGN last,P$step
    ASSIGN.inc steps
  ENDWHILE
ENDPROCEDURE"""
_SIDE_BY_SIDE = """
; Follows a branch from each of the steps in P$first, and waits for them all.
PROCEDURE side_by_side
  ASSIGN branches,[]
  FOREACH branch,P$first
    SPAWN follow,P$branch {VISIBLE:0}
    ASSIGN.push branches,P$SPAWN
  ENDFOREACH
  WAITFOR P$branches
ENDPROCEDURE"""
_WHOM = """
; People keep their own cases: this share waits for whoever of the pool had the case last. The rest take anyone.
PROCEDURE whom,pool,share
  IF (HAS(P$known,P$pool) AND RANDOM < P$share)
    EXITPROCEDURE P$known[P$pool]
  ENDIF
ENDPROCEDURE P$pool"""


class ModelWriter:
    """Writes a process as a model. `files` has the text of each file by its name, the model's first."""

    def __init__(self, process: Process, unit: str, file_name: str, notes: Sequence[str] = ()) -> None:
        self.process, self.unit, self.stem = process, unit, file_name.removesuffix(".gpp")
        self.seconds = seconds_in_unit(unit)
        self.names, self.times = Names(), Times(self.seconds, process.log.resolution)
        self.files = {file_name: ""}
        self.staff = StaffWriter(process, self.names, f"{self.stem}.roster.csv")
        if process.roster:
            self._beside("roster.csv", csv_text(self.staff.roster_rows(process.roster)).replace("\r\n", "\n"))
        self.steps = StepWriter(process, self.names, self.staff, self.times)
        self.initials: list[str] = []
        self.volume = ""
        rows = process.rows
        order = rows.groupby("case").start.rank().groupby(rows.step).mean().sort_values(kind="stable").index
        procedures = [line for step in order for line in self.steps.procedure(step)]
        source = self._source()
        if self.times.stored:
            self._load("times", "times.json", _json_lines(self.times.stored), "samples of times that no formula fits")
        lines = [*self._heading(notes), *self._resources(), *source, *procedures, *self._helpers()]
        self.files[file_name] = _text(lines)

    def _beside(self, ending: str, text: str) -> str:
        self.files[name := f"{self.stem}.{ending}"] = text
        return literal(name)

    def _load(self, name: str, ending: str, text: str, about: str) -> None:
        self.initials.append(f"INITIAL {name},LOAD({self._beside(ending, text)})  ; {about}")

    def _heading(self, notes: Sequence[str]) -> list[str]:
        log = self.process.log
        begin, end = log.spells[0, 0], log.spells[-1, 1]
        end = end if log.is_dated and end - begin < 2 * np.ptp(log.spells, axis=1).sum() else log.spells[0, 1]
        about = f"{counted(log.cases, 'case')} and {counted(len(log.events), 'event')}"
        source = log.source.replace("\\", "/").rpartition("/")[2]
        lines = comment(f"A draft from {source}: {about}, from {log.moment(begin)} to {log.moment(end)}.")
        lines += [";", "; What was assumed, and what the log could not show:"] * bool(notes)
        lines += [
            line.replace("; ", ";   " if at else "; - ", 1) for note in notes for at, line in enumerate(comment(note))
        ]
        staff = [
            f"INITIAL {one.name},{one.value}" + f"  ; {one.hours}" * (len(one.hours) < 60) for one in self.staff.staff
        ]
        zero = begin // 60 * 60 if log.is_dated else 0
        first = f", FROM:{literal(date_text(zero))}" * log.is_dated
        run = f"RUN {{UNIT:{self.unit}{first}, UNTIL:{max(1, np.ceil((end - zero) / self.seconds)):.0f}}}"
        return [*lines, "", *self.initials[:1], *staff, *self.initials[1:], run, "TABLE {NAME:stay}"]

    def _resources(self) -> list[str]:
        lines = ["", *self.staff.calendar_lines, *self.staff.lines]
        if len(lines) > _MOST_STAFF_LINES:
            return ["", f"INCLUDE {self._beside('staff.gpp', _text(lines))}  ; calendars, people and pools"]
        return lines

    def _source(self) -> list[str]:
        process = self.process
        body = ["ASSIGN case,ID$", *["ASSIGN known,{}"] * bool(process.resources.loyalty)]
        backlog = process.arrivals.backlog
        generate = self._drawn_from(backlog) if backlog else [self._generate()]
        body += [*self._attributes(), *self.steps.route(process.first), "CALL follow,P$next"]
        by = [f" {{BY:(P${self.names.attribute(one.attribute)})}}" for one in process.resources.precedence.values()]
        body += [*["RELEASE.all"] * bool(process.tasks.holds), "TABULATE stay,M1$" + "".join(by[:1])]
        return ["", *generate, *indented(body), "ENDGENERATE"]

    def _drawn_from(self, backlog: Backlog) -> list[str]:
        """Returns a source that keeps pace with the first resource, whatever its staff."""
        hours = self.process.resources.hours_of(backlog.task)
        self.volume = self.names.of("volume", "backlog")
        self.initials.append(f"INITIAL {self.volume},{number(backlog.length, 2)}  ; about how many are kept waiting")
        gap = number(hours.mean() * WEEK / self.process.arrivals.per_week / self.seconds)
        interval = f"{gap} * (R$({self.staff.seized[backlog.task]},QUEUE) + 0.1) / X${self.volume}"
        calendar = "" if hours.all() else f", CALENDAR:{self.staff.calendar(hours, 'arrival')}"
        about = "There is always a case to begin: the shorter the queue, the sooner the next one comes."
        return [*comment(about), f"GENERATE {interval} {{NAME:arrivals{calendar}}}"]

    def _generate(self) -> str:
        arrivals, options = self.process.arrivals, ["NAME:arrivals"]
        period, length = ("week", WEEK) if not (arrivals.is_even and arrivals.rates.all()) else ("day", DAY)
        period, length = ("hour", HOUR) if period == "day" and arrivals.per_week > 168 else (period, length)
        self.volume = self.names.of("volume", f"cases per {period}")
        volume = number(arrivals.per_week * length / WEEK)
        self.initials.append(f"INITIAL {self.volume},{volume}")
        if len(arrivals.batches) > 1:
            options.append(f"BATCH:{choice(arrivals.batches, np.ones(len(arrivals.batches)), literal)}")
        if not arrivals.is_even:
            rates = arrivals.rates * self.seconds / HOUR
            days = dict(zip(DAYS, rates, strict=True))
            if arrivals.on_holidays is not None:
                days["Holiday"] = arrivals.on_holidays * self.seconds / HOUR
                options.append("CALENDAR:holidays")
            rows = [f"{day},{hour},{number(rate)}\n" for day, own in days.items() for hour, rate in enumerate(own)]
            table = self._beside("arrivals.csv", "".join(["weekday,hour,rate\n", *rows]))
            options += [f"RATES:LOAD({table})", f"SCALE:X${self.volume} / {volume}"]
            return f"GENERATE {{{', '.join(options)}}}"
        hours, gap = np.repeat(arrivals.rates.ravel() > 0, PER_HOUR), HOUR / arrivals.rates.max()
        if not hours.all():
            options.append(f"CALENDAR:{self.staff.calendar(hours, 'arrival')}")
        if arrivals.gaps is None:
            interval = f"EXPONENTIAL({number(gap / self.seconds * float(volume))} / X${self.volume})"
        else:
            gaps = self.times.spell(arrivals.gaps * gap / arrivals.gaps.mean(), np.ones(len(arrivals.gaps)), "arrivals")
            interval = f"{gaps} * {volume} / X${self.volume}"
        return f"GENERATE {interval} {{{', '.join(options)}}}"

    def _attributes(self) -> list[str]:
        """Draws the attributes that decide something. Several are drawn together, since they may go together."""
        used = [one.subject for one in self.steps.conditions if one.kind in ("is", "above")]
        used += [one.attribute for one in self.process.resources.precedence.values()]
        table = self.process.log.attributes[list(dict.fromkeys(used))]
        for found in self.process.resources.precedence.values():
            # A class that was now and then not filled in is no class, to be served after all the others.
            is_blank = table[found.attribute] == ""
            table = table[~is_blank] if is_blank.mean() < _UNFILLED else table
        names = [self.steps.attribute(column) for column in table]
        if len(names) == 1 and (table.iloc[:, 0].dtype == object or table.iloc[:, 0].nunique() <= 12):
            return [f"ASSIGN {names[0]},{choice(table.iloc[:, 0].to_numpy(), np.ones(len(table)), literal)}"]
        if not names:
            return []
        # Every so many rows of the sorted table have the shares of the whole.
        picks = ((np.arange(size := min(len(table), _SAMPLED_CASES)) + 0.5) * len(table) / size).astype(int)
        rows = table.set_axis(names, axis=1).sort_values(names).iloc[picks].to_dict("records")
        text = "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n"
        self._load("cases", "cases.json", text, "a sample of the log's cases")
        return ["ASSIGN row,CHOICE(X$cases)", *(f"ASSIGN {name},P$row.{name}" for name in names)]

    def _helpers(self) -> list[str]:
        process = self.process
        # Rules that were learnt one step at a time could go round in a circle.
        texts = [_FOLLOW.format(most=max(1000, 10 * process.rows.groupby("case").size().max()))]
        texts += [_SIDE_BY_SIDE] * bool(process.tasks.blocks) + [_WHOM] * bool(process.resources.loyalty)
        return "\n".join(texts).split("\n")


def _text(lines: list[str]) -> str:
    kept = [line for at, line in enumerate(lines) if line or (at and lines[at - 1])]
    return "".join(f"{part}\n" for line in kept for part in ([line] if line.startswith("INITIAL") else wrapped(line)))


def _json_lines(samples: dict[str, list[float]]) -> str:
    lines = [f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(values)}" for name, values in samples.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"
