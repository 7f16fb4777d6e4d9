"""A procedure for each step: its delay, its work, and the choice of the next."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sojourn.errors import counted
from sojourn.logs.discovery.patience import Patience
from sojourn.logs.discovery.process import Behaviour, Process
from sojourn.logs.discovery.rules import Condition, Rule
from sojourn.logs.discovery.steps import NONE
from sojourn.logs.log import Array, duration_text
from sojourn.logs.writing.staff import StaffWriter
from sojourn.logs.writing.text import Names, array, comment, indented, literal, number
from sojourn.logs.writing.times import Times

_ABOVE_THE_CLASSES = 10


def choice(outcomes: Array, weights: Array, spell: Callable[[Any], str]) -> str:
    """Returns an expression that draws one of the outcomes, with their shares as percentages."""
    totals: dict[Any, float] = defaultdict(float)
    for outcome, weight in zip(outcomes.tolist(), (100 * weights / weights.sum()).tolist(), strict=True):
        totals[outcome] += weight
    ranked = sorted(totals, key=lambda outcome: -totals[outcome])
    if len(ranked) == 1:
        return spell(ranked[0])
    return f"CHOICE({array(map(spell, ranked))}, {array(number(totals[one], 3) for one in ranked)})"


class StepWriter:
    """Writes the procedures. `conditions` are all that they test."""

    def __init__(self, process: Process, names: Names, staff: StaffWriter, times: Times) -> None:
        self.process, self.names, self.staff, self.times = process, names, staff, times
        rules = [process.first]
        for one in process.behaviours.values():
            rules += filter(None, (one.route, one.delay, one.duration, one.branches))
        self.conditions = [node.condition for rule in rules for node in rule.nodes() if node.condition]
        self.counted = {one.subject for one in self.conditions if one.kind == "times"}

    def name(self, step: int) -> str:
        """Returns the name of a step's procedure."""
        return self.names.of(("step", step), self.process.label(step).lower(), "step")

    def attribute(self, column: str) -> str:
        """Returns the parameter that has a case's attribute."""
        return self.names.attribute(column)

    def _counter(self, step: int) -> str:
        return self.names.of(("counter", step), f"times {self.name(step)}")

    def _step_text(self, step: int, otherwise: str = "end") -> str:
        return literal(otherwise if step == NONE else self.name(step))

    def _condition(self, condition: Condition) -> str:
        kind, subject, value = condition
        if kind == "gave_up":
            return "NOT P$OK"
        if kind in ("last", "before"):
            return f"P${kind} == {self._step_text(subject, 'start')}"
        if kind == "branch":
            return f"HAS(P$first,{self._step_text(subject)})"
        if kind == "times":
            return f"P${self._counter(subject)} >= {value}"
        return f"P${self.attribute(subject)} {'==' if kind == 'is' else '>'} {literal(value)}"

    def branching(self, rule: Rule, leaf: Callable[[Rule], list[str]]) -> list[str]:
        """Returns the IFs of a rule, with what `leaf` makes of each of its leaves."""
        lines: list[str] = []
        while rule.condition:
            lines.append(f"{'ELSEIF' if lines else 'IF'} ({self._condition(rule.condition)})")
            lines += indented(self.branching(rule.branches[0], leaf) or ["; nothing"])
            rule = rule.branches[1]
        last = leaf(rule)
        return [*lines, *["ELSE"] * bool(last), *indented(last), "ENDIF"] if lines else last

    def route(self, rule: Rule) -> list[str]:
        """Returns the blocks that choose the next step."""
        return self.branching(
            rule, lambda leaf: [f"ASSIGN next,{choice(leaf.outcomes, leaf.weights, self._step_text)}"]
        )

    def procedure(self, step: int) -> list[str]:
        """Returns a step's procedure, under a comment on what the log shows of it."""
        behaviour, (kind, task) = self.process.behaviours[step], self.process.steps[step]
        body = self._delay(step, behaviour) + self._by_class(step, behaviour)
        if behaviour.branches:
            body += self._fork(behaviour.branches)
        elif behaviour.duration:
            body += self._work(step, behaviour, behaviour.duration)
        elif kind == "take":
            take = f"SEIZE {self._seized(task)} {self._options(task, behaviour)}"
            held = "P$OK" if behaviour.patience is not None else "1"
            body += [f"IF (NOT P${self._flag(task)})", f"  {take}", f"  ASSIGN {self._flag(task)},{held}", "ENDIF"]
        else:
            give = f"RELEASE {self._seized(task)}"
            body += [f"IF (P${self._flag(task)})", f"  {give}", f"  ASSIGN {self._flag(task)},0", "ENDIF"]
        body += [f"ASSIGN.inc {self._counter(step)}"] * (step in self.counted)
        body += self.route(behaviour.route)
        return ["", *self._comment(step, behaviour), f"PROCEDURE {self.name(step)}", *indented(body), "ENDPROCEDURE"]

    def _comment(self, step: int, behaviour: Behaviour) -> list[str]:
        how = {"fork": ", side by side", "take": ", which is kept during the next steps"}
        text = self.process.label(step) + how.get(self.process.steps[step].kind, "")
        text += f": {counted(behaviour.count, 'time')}."
        causes = zip(behaviour.wait, ("the outside world", "opening hours", "a resource"), strict=True)
        waits = [
            f"{duration_text(wait)} for {cause}" for wait, cause in causes if wait > 0.005 * sum(behaviour.wait) + 0.5
        ]
        return comment(text + f" It waited {', '.join(waits)}." * bool(waits))

    def _flag(self, task: int) -> str:
        return self.names.of(("flag", task), f"holds {self.name(task)}")

    def _delay(self, step: int, behaviour: Behaviour) -> list[str]:
        if behaviour.delay is None:
            return []
        hours, factor = behaviour.delay_hours, f"{number(behaviour.delay_factor)} * " * (behaviour.delay_factor != 1)
        calendar = "" if hours.all() else f" {{CALENDAR:{self.staff.calendar(hours, 'usual')}}}"

        def leaf(rule: Rule) -> list[str]:
            time = self.times.spell(rule.outcomes, rule.weights, f"before_{self.name(step)}")
            return [f"ADVANCE {factor * behaviour.is_estimated(rule)}{time}{calendar}"] * (time != "0")

        lines, rows = self.branching(behaviour.delay, leaf), self.process.rows
        # The log sees a case first when this wait is over, and that is when the model has it arrive.
        if lines and (rows.ready.isna() & (rows.step == step)).any():
            return ['IF (P$last != "start")', *indented(lines), "ENDIF"]
        return lines

    def _fork(self, branches: Rule) -> list[str]:
        def leaf(rule: Rule) -> list[str]:
            firsts = choice(rule.outcomes, rule.weights, lambda steps: array(map(self._step_text, steps)))
            return [f"ASSIGN first,{firsts}"]

        return [*self.branching(branches, leaf), "CALL side_by_side"]

    def _together(self, task: int) -> list[int]:
        tasks = [task, *(other for other, lead in self.process.tasks.leads.items() if lead == task)]
        return [one for one in tasks if one in self.staff.seized]

    def _seized(self, task: int) -> str:
        taken = [self.staff.seized[one] for one in self._together(task)]
        return taken[0] if len(taken) == 1 else array(taken)

    def _options(self, task: int, behaviour: Behaviour) -> str:
        names, together = self.process.tasks.names, self._together(task)
        # Without a NAME, the record of each resource is named after it.
        is_unnamed = len(together) > 1 and all(names[one] == self.staff.seized[one] for one in together)
        options = [] if is_unnamed else [f"NAME:{literal(names[task])}"]
        resources = self.process.resources
        urgency = _ABOVE_THE_CLASSES * len(resources.goes_before.get(task, ()))
        if terms := [str(urgency)] * bool(urgency) + ["P$rank"] * (task in resources.precedence):
            options.append(f"PRIORITY:{' + '.join(terms)}")
        if (patience := behaviour.patience) and together:
            options.append(f"PATIENCE:{'P$patience' if patience.by_class else self._patience(patience)}")
        return f"{{{', '.join(options)}}}" * bool(options)

    def _patience(self, patience: Patience, of_class: object = None) -> str:
        scale = max(patience.by_class.get(of_class, patience.scale), 1e-3) / self.times.unit
        if scale == math.inf:
            return "UNLIMITED"
        return (
            f"EXPONENTIAL({number(scale)})" if patience.shape == 1 else f"WEIBULL({patience.shape:g},{number(scale)})"
        )

    def _by_class(self, step: int, behaviour: Behaviour) -> list[str]:
        """Returns the blocks that give a case its rank in the queue, and its patience, by its class."""
        found = self.process.resources.precedence.get(step)
        if found is None:
            return []

        def settings(rank: int, value: object) -> list[str]:
            lines = [f"ASSIGN rank,{rank}"]
            if behaviour.patience and behaviour.patience.by_class:
                lines.append(f"ASSIGN patience,{self._patience(behaviour.patience, value)}")
            return indented(lines)

        lines: list[str] = []
        for rank, value in reversed(list(enumerate(found.values))[1:]):
            condition = self._condition(Condition("is", found.attribute, value))
            lines += [f"{'ELSEIF' if lines else 'IF'} ({condition})", *settings(rank, value)]
        return [*lines, "ELSE", *settings(0, found.values[0]), "ENDIF"]

    def _work(self, step: int, behaviour: Behaviour, duration: Rule) -> list[str]:
        resources, seized = self.process.resources, self.staff.seized.get(step)
        verb = f"USE {self._seized(step)}," if self._together(step) else "ADVANCE "
        before, after = [], []
        if step in resources.loyalty:
            before, verb = [f"CALL whom,{literal(seized)},{number(resources.loyalty[step])}"], "USE P$whom,"
        if any(self.staff.seized[task] == seized for task in resources.loyalty) and len(self._together(step)) == 1:
            after = [f"ASSIGN known.{seized},P$MEMBER"]
            if step in resources.loyalty:
                after = [f"IF (P$whom == {literal(seized)})", *indented(after), "ENDIF"]
        if behaviour.patience is not None and self._together(step):
            after = ["IF (P$OK)", *indented(after), "ENDIF"] if after else []
            after.append(f"SAVEVALUE.inc {self.names.of(('lost', step), f'gave up {self.name(step)}')},(NOT P$OK)")

        def leaf(rule: Rule) -> list[str]:
            time = self.times.spell(rule.outcomes, rule.weights, self.name(step))
            return [f"{verb}{time} {self._options(step, behaviour)}".rstrip()]

        return [*before, *self.branching(duration, leaf), *after]
