"""The parts that the pages of all studies share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from sojourn.errors import counted, with_cells_named
from sojourn.results.html import Code, Heading, Notice, Page, Part, Section, charts
from sojourn.results.layout import figure_text
from sojourn.runs.replacing import split_replaced
from sojourn.studies.analysis.intervals import Estimate
from sojourn.studies.findings import StudyFindings, plain, setting_text
from sojourn.studies.pages.terminal import plot
from sojourn.studies.scenarios import label
from sojourn.studies.wording import measure_of

_SHARES = ("utilization", "share_waited")
_KINDS_OF_FAILURE = 3
_NUMBERS_SHOWN = 20


def interval_text(found: Estimate, name: str = "", withheld: str = "", signed: bool = False) -> str:
    """The mean, to the digit that the second of its half-width stands in."""
    if not found.n:
        return "–"
    is_share = measure_of(name) == "share" or (name.endswith(_SHARES) and " " not in name)
    scale, unit = (100, "%") if is_share else (1, "")
    mean, half_width, sign = found.mean * scale, found.half_width * scale, "+" * signed
    if not half_width > 1e-9 * abs(mean):
        text = sign * (mean > 0) + figure_text(mean) + unit
        return f"{text} ({withheld})" if withheld else text
    places = 1 - math.floor(math.log10(half_width))
    if not -9 < places < 9:
        return f"{mean:{sign}.4g}{unit} ± {half_width:.2g}"
    return f"{mean:{sign},.{max(0, places)}f}{unit} ± {half_width:,.{max(0, places)}f}"


def drawn(name: str, found: Estimate) -> charts.Estimate:
    """Returns an estimate as a chart takes it."""
    return charts.Estimate(name, found.mean, found.low, found.high)


def sentence(text: str) -> str:
    """Gives a text a capital and a full stop."""
    return f"{text[0].upper()}{text[1:]}."


def study_page(
    found: StudyFindings, kind: str, what: str, sections: Sequence[Section], for_terminal: bool = False
) -> Page:
    """Puts a study's sections on a page, under its settings. `what` says what was run."""
    unit = f" {found.measures.unit}" if found.measures.unit else ""
    dates = found.measures.dates
    length = f", to time {found.measures.until:,.10g}{unit}" if found.measures.until and dates is None else ""
    lead = [f"{what}{length}. Seed {found.plan.seed}. Each ± is a 95% confidence interval for a mean."]
    if dates is not None:
        end = f" to {dates.shown(found.measures.until)}" if found.measures.until else ""
        lead.append(f"From {dates.shown(0.0)}{end}{f' ({dates.zone})' * bool(dates.zone)}.")
    own, replaced = split_replaced(found.plan.params)
    if replaced.cases is not None:
        lead.append(f"Each run has {counted(replaced.cases, 'case')}.")
    if own:
        lead.append(f"With {label(own)}.")
    if found.measured_from or found.warmup:
        how = " that MSER-5 chose" if found.warmup else ""
        since = f"time {found.measured_from:,.10g}" if dates is None else dates.shown(found.measured_from)
        lead.append(f"Statistics are measured from {since}, after the warm-up{how}.")
    if found.reused:
        lead.append(f"{counted(found.reused, 'run')} came from the store.")
    if found.failures and not any(len(sample.numbers) for _, sample in found.samples()):
        sections = [Section("", list(_failures(found, for_terminal, "No run gave figures.")))]
    else:
        doubts = [*_failures(found, for_terminal, "The figures are of the others only, and so may be biased.")]
        doubts += [Notice(sentence(text), "warning") for text in found.warnings]
        sections = [Section("", doubts), *sections, Section("Warm-up", list(_welch_plot(found, for_terminal)))]
    return Page(PurePath(found.model.name).name, lead, sections, kind)


def failure_reports(found: StudyFindings) -> Iterator[str]:
    """Reports each different failure, with the replications that had it and how to see one again."""
    by_message: dict[str, list[int]] = {}
    for at, failure in enumerate(found.failures):
        by_message.setdefault(failure.message, []).append(at)
    for positions in list(by_message.values())[:_KINDS_OF_FAILURE]:
        params, first = found.failed[positions[0]]
        numbers = sorted({found.failures[at].replication for at in positions})
        listed = ", ".join(map(str, numbers[:_NUMBERS_SHOWN])) + ", …" * (len(numbers) > _NUMBERS_SHOWN)
        settings = "".join(f" --set {name}={setting_text(value)}" for name, value in params.items())
        in_python = ""
        if found.model.dialect == "python":
            given = f", params={plain(params)!r}" * bool(params)
            in_python = f"\n      = or in Python: run(seed={first.seed}, replication={first.replication}{given})"
        yield (
            f"{with_cells_named(first.report)}\n"
            f"      = {counted(len(positions), 'run')} failed so, with seed {first.seed}: "
            f"replication{'s' * (len(numbers) > 1)} {listed}\n"
            f"      = to run one alone: --seed {first.seed} --replication {first.replication}{settings}{in_python}"
        )
    if others := sum(map(len, list(by_message.values())[_KINDS_OF_FAILURE:])):
        yield f"{counted(others, 'run')} failed with other messages; --json has them all"


def _failures(found: StudyFindings, for_terminal: bool, consequence: str) -> Iterator[Part]:
    if found.failures:
        first = found.failures[0]
        yield Notice(
            f"{counted(len(found.failures), 'run')} failed, the first in replication {first.replication} of seed "
            f"{first.seed}: {first.message}. {consequence}",
            "bad",
        )
        if not for_terminal:
            yield from map(Code, failure_reports(found))


def _welch_plot(found: StudyFindings, for_terminal: bool) -> Iterator[Part]:
    if found.warmup is None:
        return
    time, _, figure, times, values, smoothed = found.warmup
    title, caption = f"Welch plot: {figure}", "The mean over the pilot runs, and its moving average."
    if for_terminal:
        low, high = min(smoothed), max(smoothed)
        yield Heading(title)
        yield plot(("┊", [time] * 24, [low + (high - low) * at / 23 for at in range(24)]), ("•", times, smoothed))
        yield "A moving average over the pilot runs, against time. The dotted line is the end of the warm-up."
    else:
        lines = [charts.Line("mean", times, values), charts.Line("moving average", times, smoothed)]
        yield charts.series(title, lines, x_label="time", marks={"warm-up ends": time}, caption=caption)
