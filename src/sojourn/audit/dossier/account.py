"""Says in plain words what a program's sections do, from their structure alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sojourn.audit.findings import one_line
from sojourn.audit.static.survey import Survey
from sojourn.language.binding import Statement

# A name in braces is a field as written, and what stands in square brackets is left out if its field is.
_PHRASES = {
    "SEIZE": "waits for[ {amount} of] {resource} and takes it[, preempting if {PREEMPT}]",
    "ENTER": "waits for room[ for {amount}] in {resource} and takes it",
    "RELEASE": "gives back[ {amount} of] {resource}",
    "LEAVE": "gives back its room in {resource}",
    "RELEASE.all": "gives back all that it holds",
    "USE": "waits for {resource}, and uses it[ for {duration}]",
    "ADVANCE": "spends[ {duration}][ the time until {UNTIL}][ going to {TO}][ on {AS}]",
    "IF": "if {condition}:",
    "ELSEIF": "otherwise, if {condition}:",
    "ELSE": "otherwise:",
    "SWITCH": "depending on {value}:",
    "CASE": "if it is {relation}[ {value}]:",
    "DEFAULT": "in any other case:",
    "WHILE": "for as long as {condition}:",
    "REPEAT": "repeats:",
    "UNTIL": "until {condition}",
    "FOREACH": "for each {parameter} in {collection}:",
    "BREAK": "leaves the loop",
    "CONTINUE": "starts the next round",
    "CALL": "carries out {procedure}",
    "EXITPROCEDURE": "returns[ {result}]",
    "TERMINATE": "leaves the model",
    "ENDGENERATE": "leaves the model",
    "STOP": "ends the run",
    "PRIORITY": "sets the priority[ of entity {id}] to {priority}",
    "ASSIGN": "sets {name}[ of entity {id}][ to {value}]",
    "SAVEVALUE": "sets the shared {name}[ to {value}]",
    "ASSIGN.inc": "raises {name}[ by {value}]",
    "ASSIGN.dec": "lowers {name}[ by {value}]",
    "SAVEVALUE.inc": "raises the shared {name}[ by {value}]",
    "SAVEVALUE.dec": "lowers the shared {name}[ by {value}]",
    "TABULATE": "records {value} in {table}",
    "QUEUE": "is counted into {queuer}",
    "DEPART": "is counted out of {queuer}",
    "LOCK": "closes {resource} to newcomers",
    "UNLOCK": "opens {resource}",
    "CAPACITY": "sets the capacity of {resource} to {capacity}",
    "WAITUNTIL": "waits until the condition {resource} holds",
    "WAITCHECK": "frees those for whom {resource} now holds",
    "REST": "sleeps in {resource} until it is woken",
    "WAKE": "wakes[ up to {count} of] those in {resource}[ for whom {WHERE}]",
    "STOCKIN": "brings[ {amount}] {item} into {resource}",
    "STOCKOUT": "waits for[ {amount}] {item} from {resource}",
    "STATE": "sends {input} to {machine}",
    "SPAWN": "starts an entity that carries out {procedure}",
    "TIMEOUT": "arranges for {procedure} to run[ after {delay}]",
    "CANCEL": "ends entity {id}",
    "WAITFOR": "waits for the end of {id}",
    "INTERRUPT": "interrupts entity {id}",
    "SEND": "sends[ {value}] to {resource}",
    "RECEIVE": "waits for an item from {resource}[ for which {WHERE}]",
    "BATCH": "waits in {resource} for a batch[ of {size}][ of {KIT}]",
    "UNBATCH": "lets its batch go",
    "PICKUP": "picks up[ up to {count} of] those in {resource}",
    "DROPOFF": "lets off its riders[ for whom {WHERE}]",
    "TRAVEL": "travels to {place}[ with {WITH}]",
    "DRIVE": "drives {vehicle} to {place}",
    "TRANSPORT": "waits for {fleet}, and is carried to {place}",
    "ACCESS": "waits for a gap on {conveyor} at {place}",
    "RIDE": "rides {conveyor} to {place}",
    "EXIT": "gets off {conveyor}",
    "CONVEY": "rides {conveyor} from {from} to {to}",
    "ASSERT": "is claimed to find that {condition}",
}
_PATIENCE = "[, but gives up after {PATIENCE}][, but gives up at {DEADLINE}]"


class Sentence(NamedTuple):
    statement: Statement
    depth: int
    text: str


def _filled(phrase: str, fields: dict[str, str]) -> str:
    def fill(match: re.Match[str]) -> str:
        before, name, after = (match[1], match[2], match[3]) if match[2] else ("", match[4], "")
        return f"{before}{fields[name]}{after}" if name in fields else ""

    return re.sub(r"\[([^]{]*)\{(\w+)\}([^]]*)\]|\{(\w+)\}", fill, phrase)


class Account:
    def __init__(self, survey: Survey, unit: str | None) -> None:
        self.survey = survey
        self.outline = survey.outline
        self.unit = f" {unit}" if unit else ""

    def _fields(self, statement: Statement) -> dict[str, str]:
        return {name: one_line(statement.span_of(node)) for name, node in statement.nodes.items()}

    def _duration(self, statement: Statement, field: str) -> str:
        time, fields = self.survey.quantities.duration(statement, field), self._fields(statement)
        if time is None:
            return fields.get(field, "0") + (f" and up to {fields['spread']} more" if "spread" in fields else "")
        if time.is_fixed:
            return f"{time.mean:.4g}{self.unit}"
        if time.law == "uniform" or "spread" in fields:
            return f"{time.low:.4g} to {time.high:.4g}{self.unit}"
        return f"{time.mean:.4g}{self.unit} on average"

    def heading(self, head: Statement) -> str:
        fields = self._fields(head)
        if head.spec.role == "procedure":
            procedure = self.outline.block_of[head]
            users = [by for by, found in self.outline.launches.items() if any(procedure is one for _, one in found)]
            users += [self.outline.statement_of[call] for call, all in self.outline.callees.items() if procedure in all]
            said = ", ".join(dict.fromkeys(f"the {by.spec.verb} at line {by.span.line}" for by in users[:5]))
            return f"The procedure {procedure.name} is run by {said or 'nothing'}. Its entity:"
        pace = self.survey.quantities.of(head, head.nodes.get("interval"))
        if "RATES" in fields or "TIME" in fields:
            when = f"at the rates {fields['RATES']}" if "RATES" in fields else f"at the times in {fields['ROWS']}"
        elif pace is None:
            when = f"every {fields['interval']}"
        elif pace.mean == 0:
            when = f"at time {fields.get('first', 0)}"
        else:
            when = f"every {pace.mean:.4g}{self.unit}" + ("" if pace.is_fixed else " on average")
            when = f"at random, {when}" if pace.law == "exponential" else when
        more = "[, {BATCH} at a time][, each up to {spread} late][, {limit} in all][, with priority {priority}]"
        return f"Entities arrive{_filled('[ at {NAME}]', fields)} {when}{_filled(more, fields)}. Each:"

    def sentences(self, head: Statement) -> Iterator[Sentence]:
        for statement in self.outline.sections[head]:
            spec, fields = statement.spec, self._fields(statement)
            phrase = _PHRASES.get(spec.verb)
            if phrase is None and (spec.role == "closes" or spec.topic == "drawing"):
                continue
            if spec.verb in ("ADVANCE", "USE") and "UNTIL" not in fields:
                fields["duration"] = self._duration(statement, "time")
            if spec.verb in ("IF", "ELSEIF") and (chance := self.survey.quantities.chance(statement)) is not None:
                phrase = f"{'otherwise, ' * (spec.verb == 'ELSEIF')}with a chance of {100 * chance:.4g}%:"
            text = _filled(phrase + _PATIENCE, fields) if phrase else f"executes {one_line(statement.span)}"
            yield Sentence(statement, len(self.outline.nesting[statement]) - (spec.role == "continues"), text)
