"""The page of an experiment."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.errors import counted
from sojourn.results.html import Notice, Page, Part, Section, charts
from sojourn.results.layout import figure_text, grid
from sojourn.studies.experiment_findings import ExperimentFindings, Scenario
from sojourn.studies.pages.common import drawn, interval_text, study_page

_ROWS_IN_A_TERMINAL = 40
_FIGURES_IN_A_TABLE = 4
_ROWS_IN_A_CHART = 30
_POINTS_IN_A_CHART = 1000
_FIGURES_DRAWN = 8
_BEST_NAMED = 8


def experiment_page(found: ExperimentFindings, for_terminal: bool) -> Page:
    """Lays out the scenarios, their differences and the sensitivity of the figures."""
    what = f"{counted(len(found.scenarios), 'scenario')} of {counted(found.replications, 'replication')}"
    figures = [figure.text for figure in found.figures]
    shown = _in_order(found)
    figures = figures if found.asked else figures[:_FIGURES_IN_A_TABLE]
    shown = shown[:_ROWS_IN_A_TERMINAL] if for_terminal else shown
    drawing = [] if for_terminal else figures[:_FIGURES_DRAWN]
    sections = [
        Section("", list(_verdict(found))),
        Section("Scenarios", [_scenarios(found, shown, figures), *(_means(found, shown, text) for text in drawing)]),
        Section("Differences", list(_differences(found, shown, figures, drawing))),
        Section("Sensitivity", list(_sensitivity(found, figures, drawing))),
    ]
    return study_page(found, "Experiment", f"{what} on common random numbers", sections, for_terminal)


def _in_order(found: ExperimentFindings) -> list[Scenario]:
    """As they were given; but when there are many, the best first."""
    if found.goal is None or len(found.scenarios) <= _ROWS_IN_A_CHART:
        return found.scenarios
    text, sign = found.goal.formula.text, found.goal.sign
    return sorted(found.scenarios, key=lambda one: sign * one.figures[text].mean if one.figures[text].n else math.inf)


def _verdict(found: ExperimentFindings) -> Iterator[Part]:
    if found.goal is None or not found.best:
        return
    what, first = f"the {found.goal.word} {found.goal.formula.text}", found.best[0]
    if found.unranked:
        what += f" of the {len(found.scenarios) - len(found.unranked):,} that could be ranked"
    if len(found.best) == 1:
        yield Notice(f"With 95% confidence, {first.name} has {what}.", "good")
    else:
        names = "; ".join(one.name for one in found.best[:_BEST_NAMED]) + "; …" * (len(found.best) > _BEST_NAMED)
        yield Notice(f"With 95% confidence, one of these {len(found.best):,} has {what}: {names}.", "good")
        yield "More replications would tell them apart, unless they are equal."


def _scenarios(found: ExperimentFindings, shown: list[Scenario], figures: list[str]) -> Part:
    best = set(found.best)
    rows = [
        [
            one.name + " *" * (one in best),
            *(interval_text(one.figures[text], text, one.withheld[text]) for text in figures),
            *[f"{len(one.runs.failures):,}"] * bool(found.failures),
        ]
        for one in shown
    ]
    title = "Scenarios" + " (* may be best)" * bool(best)
    table = grid(title, ["Scenario", *figures, *["Failed"] * bool(found.failures)], rows)
    return table._replace(omitted=len(found.scenarios) - len(table.rows))


def _means(found: ExperimentFindings, shown: list[Scenario], text: str) -> Part:
    steady = [one for one in shown if not one.withheld[text]]
    notes = [f"The first {_ROWS_IN_A_CHART}."] * (len(steady) > _ROWS_IN_A_CHART)
    notes += ["Scenarios with a growing queue are left out."] * (len(steady) < len(shown))
    rows = [drawn(one.name, one.figures[text]) for one in steady[:_ROWS_IN_A_CHART]]
    return charts.intervals(text, rows, caption=" ".join(notes))


def _differences(
    found: ExperimentFindings, shown: list[Scenario], figures: list[str], drawing: list[str]
) -> Iterator[Part]:
    others = [one for one in shown if one is not found.baseline]
    if not others:
        return

    def cell(scenario: Scenario, text: str) -> str:
        withheld = scenario.withheld[text] or found.baseline.withheld[text]
        return interval_text(scenario.differences[text], text, withheld, signed=True)

    rows = [[one.name, *(cell(one, text) for text in figures)] for one in others]
    table = grid(f"Differences from {found.baseline.name}", ["Scenario", *figures], rows)
    yield table._replace(omitted=len(found.scenarios) - 1 - len(table.rows))
    yield "Paired by replication. A column's intervals hold together at 95%; one without 0 is a real difference."
    for text in drawing:
        steady = [drawn(one.name, one.differences[text]) for one in others if not one.withheld[text]]
        yield charts.intervals(f"Difference in {text}", steady[:_ROWS_IN_A_CHART], reference=0.0)


def _sensitivity(found: ExperimentFindings, figures: list[str], drawing: list[str]) -> Iterator[Part]:
    rows = [
        [
            text,
            one.parameter,
            "–" if one.low is None else f"{figure_text(one.low)} to {figure_text(one.high)}",
            interval_text(one.change, text, signed=True),
            *("–" if math.isnan(share) else f"{share:.0%}" for share in (one.share, one.total_share)),
        ]
        for text in figures
        for one in found.sensitivity.get(text, ())
    ]
    if not rows or not found.sensitivity_tells:
        return
    headings = ["Figure", "Parameter", "From", "Change", "Share of the variation", "With interactions"]
    yield grid("Sensitivity", headings, rows, (0, 1))
    yield "What the shares leave of 100% is interaction and noise."
    for text in drawing[:2]:
        effects = found.sensitivity.get(text, [])
        if len(effects) > 1:
            yield charts.bars(f"What moves {text}", {one.parameter: one.share for one in effects}, share=True)
        plotted = found.scenarios[:: len(found.scenarios) // _POINTS_IN_A_CHART + 1]
        for effect in effects[:3]:
            if effect.change.n:
                xs = [found.setting(one, effect.parameter) for one in plotted]
                ys = [one.figures[text].mean for one in plotted]
                yield charts.scatter(f"{text} by {effect.parameter}", xs, ys, x_label=effect.parameter)
