"""The page of an optimisation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sojourn.errors import counted
from sojourn.kernel.class_names import order_of
from sojourn.results.html import Notice, Page, Part, Section, charts
from sojourn.results.layout import grid
from sojourn.studies.analysis.intervals import Estimate, estimate
from sojourn.studies.findings import plain
from sojourn.studies.optimization_findings import Candidate, OptimizationFindings
from sojourn.studies.pages.common import interval_text, study_page
from sojourn.studies.pages.rosters import demand_parts, roster_parts, usage_parts
from sojourn.studies.scenarios import label
from sojourn.studies.wording import figure_words, measure_of, with_unit

_NEAREST_SHOWN = 5


def optimization_page(found: OptimizationFindings, for_terminal: bool) -> Page:
    """Lays out the winner, the other candidates and the course of the search."""
    tried = counted(len(found.trials), "roster" if found.given_rosters else "candidate")
    what = f"{tried} tried{f' ({found.method})' * (not found.given_rosters)} for the {found.goal.word} {_aim(found)}"
    ranked = sorted(found.trials, key=lambda one: one.score.rank)
    if found.finalists:
        count = counted(found.finalists[0].objective.n, "replication")
        leaders = _candidates(found, f"Run-off, on {count}", found.finalists)
    else:
        leaders = _candidates(found, "Nearest to feasible", ranked[:_NEAREST_SHOWN])
    search = [] if for_terminal else list(_charts(found))
    if not for_terminal and not found.given_rosters:
        search.append(_candidates(found, "All trials, the best first", ranked))
    if reworded := [one.text for one, text in zip(found.constraints, found.targets, strict=True) if one.text != text]:
        search.append(f"The targets as formulas: {'; '.join(reworded)}.")
    sections = [
        Section("", list(_winner(found))),
        Section("Roster", list(roster_parts(found))),
        Section("Staff against demand", [] if for_terminal else list(demand_parts(found))),
        Section("By class", list(_classes(found))),
        Section("To use it", list(usage_parts(found))),
        Section("Leaders", [leaders, *_passed_over(found)]),
        Section("Search", search),
    ]
    return study_page(found, "Optimisation", what, sections, for_terminal)


def _passed_over(found: OptimizationFindings) -> Iterator[str]:
    """Says why the leaders above the winner did not win."""
    for one in found.confirmations:
        if one is not found.winner:
            missed = [text for text, own in zip(found.targets, one.verdicts, strict=True) if not own.excess.mean <= 0]
            why = "had runs that failed" if one.runs.failures or not missed else f'missed "{missed[0]}"'
            yield f"On {len(one.runs.sample.numbers):,} fresh replications, ({_name(found, one)}) {why}."


def _aim(found: OptimizationFindings) -> str:
    """Names the objective within a sentence."""
    words = figure_words(text := found.goal.formula.text)
    return text if words == text else words[0].lower() + words[1:]


def _objective(found: OptimizationFindings, candidate: Candidate) -> str:
    if candidate.runs.failures:
        return "failed"
    return _text(candidate, found.goal.formula.text, candidate.objective)


def _text(candidate: Candidate, name: str, figure: Estimate) -> str:
    growing = candidate.summary.growing and math.isnan(figure.half_width)
    return interval_text(figure, name, "growing" if growing else "")


def _winner(found: OptimizationFindings) -> Iterator[Part]:
    winner = found.winner
    if winner is None:
        return
    best = f"Best found: {_name(found, winner)}"
    if found.present:
        yield Notice(_change(found, found.present, winner), "good")
    yield f"{best}." if found.present else Notice(best, "good")
    tied = [one for one in found.finalists if one.feasible and one.score.merit[0] == winner.score.merit[0]]
    if found.constraints and len(tied) > 1:
        yield "Other leaders have the same objective. Among such, the one with the most to spare comes first."
    shown = [*filter(None, [found.present]), winner]
    rows = [[figure_words(found.goal.formula.text), *(cell for one in shown for cell in (_objective(found, one), ""))]]
    for at, constraint in enumerate(found.constraints):
        rows.append([found.targets[at]])
        for one in shown:
            verdict, name = one.verdicts[at], constraint.figure.text
            rows[-1] += [_with_unit(found, name, _text(one, name, verdict.figure)), verdict.outcome]
    headings = ["Figure", *(["Now", "Verdict", "Found"] if found.present else ["Mean"]), "Verdict"]
    count = len(winner.runs.sample.numbers)
    yield grid(f"Confirmed on {count:,} fresh replications", headings, rows, range(0, len(headings), 2))
    if found.present and found.constraints:
        yield "The intervals cover chance, and not the model's own errors. A target with little to spare may be missed."


def _with_unit(found: OptimizationFindings, name: str, text: str) -> str:
    """Adds the unit to the text of a figure that is a time, if it ends in a number."""
    return with_unit(text, found.measures.unit) if measure_of(name) == "time" and text[-1].isdigit() else text


def _change(found: OptimizationFindings, present: Candidate, winner: Candidate) -> str:
    """Says what the winner changes. Both ran on the same random numbers, so the difference is paired."""
    formula = found.goal.formula
    change = estimate(winner.values(formula) - present.values(formula))
    share = f" ({abs(change.mean / present.objective.mean):.1%})" if present.objective.mean else ""
    missed = sum(verdict.excess.mean > 0 for verdict in present.verdicts)
    size = interval_text(change._replace(mean=abs(change.mean)), formula.text)
    how = f"{'rises' if change.mean > 0 else 'falls'} by {_with_unit(found, formula.text, size)}{share}"
    text = f"Against the roster as it is now, {_aim(found)} {how if change.mean else 'stays the same'}."
    return text + f" That roster misses {counted(missed, 'target')} of {len(present.verdicts)}." * bool(missed)


def _classes(found: OptimizationFindings) -> Iterator[Part]:
    """Shows every class of a constraint on the worst of them."""
    shown = {"Now": found.present, "Found": found.winner}
    for constraint, target in zip(found.constraints, found.targets, strict=True) if found.winner else ():
        columns = {heading: one.by_class(constraint.figure) for heading, one in shown.items() if one}
        figure, rows = constraint.figure.text, []
        for name in sorted(columns["Found"], key=order_of):
            texts = (interval_text(column[name], figure) if name in column else "–" for column in columns.values())
            rows.append([name, *(_with_unit(found, figure, text) for text in texts)])
        if rows:
            yield grid(target, ["Class", *columns], rows)


def _name(found: OptimizationFindings, candidate: Candidate) -> str:
    """A roster's list of numbers tells a reader nothing, so it goes by how it differs from the model's."""
    names = [label({name: value for name, value in candidate.params.items() if name not in found.given_rosters})]
    for name, given in found.given_rosters.items():
        changes = [count - shift.staff for shift, count in zip(given.shifts, candidate.params[name], strict=True)]
        more, fewer = sum(max(one, 0) for one in changes), sum(max(-one, 0) for one in changes)
        said = [f"{count:g} {word}" for count, word in ((more, "added"), (fewer, "cut")) if count]
        names.append(f"shifts of {given.resource}: {', '.join(said) or 'as now'}")
    return "; ".join(filter(None, names))


def _candidates(found: OptimizationFindings, title: str, candidates: Sequence[Candidate]) -> Part:
    names = [one.figure.text for one in found.constraints]
    rows = [
        [
            _name(found, one),
            _objective(found, one),
            *(_text(one, name, verdict.figure) for name, verdict in zip(names, one.verdicts, strict=True)),
            *["yes" if one.feasible else "perhaps" if one.possible else "no"] * bool(names),
        ]
        for one in candidates
    ]
    headings = map(figure_words, [found.goal.formula.text, *names])
    return grid(title, ["Candidate", *headings, *["Feasible"] * bool(names)], rows)


def _charts(found: OptimizationFindings) -> Iterator[Part]:
    feasible = [(number, one) for number, one in enumerate(found.trials, 1) if one.feasible]
    if not feasible:
        return
    text, values = _aim(found), [one.objective.mean for _, one in feasible]
    best = list(accumulate(values, min if found.goal.sign > 0 else max))
    line = charts.Line(text, [*(number for number, _ in feasible), len(found.trials)], [*best, best[-1]], steps=True)
    yield charts.series(f"The {found.goal.word} feasible {text} so far", [line], x_label="trial")
    for name in found.trials[0].params:
        xs = [plain(one.params[name]) for _, one in feasible]
        if all(isinstance(x, int | float) for x in xs):
            yield charts.scatter(f"{text} by {name}", xs, values, x_label=name, caption="The feasible trials.")
