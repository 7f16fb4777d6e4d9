"""What became of each claim, and of each run that failed."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from json import dumps
from typing import NamedTuple

from sojourn.audit.execution.following import Step, path_to
from sojourn.audit.execution.trials import Conditions, Incident, Trial
from sojourn.audit.expectations import Judgement, Status, finding_of, judge
from sojourn.audit.findings import Finding
from sojourn.blocks.claims import Claim
from sojourn.engine.values import number_text
from sojourn.experiments.sample import Sample


class Evidence(NamedTuple):
    """`command` opens the run in the studio."""

    incident: Incident
    path: list[Step]
    command: str

    @property
    def notes(self) -> tuple[str, ...]:
        lines = ", ".join(str(step.span.line) for step in self.path if step.span)
        route = [f"its path, by line: {lines}"] if lines else []
        return (*self.incident.diagnostic.notes, *route, f"with seed {self.incident.seed}; to watch it: {self.command}")


class Verdict(NamedTuple):
    claim: Claim
    status: Status
    checks: int
    judgement: Judgement | None
    evidence: Evidence | None

    @property
    def grounds(self) -> str:
        if self.judgement is not None:
            return str(self.judgement) if self.judgement.runs else "no run came to its end"
        if self.evidence is None:
            return f"tested {self.checks:,} times"
        seed, time, entity, _ = self.evidence.incident
        return f"seed {seed}, time {time:.10g}" + (f", entity {entity}" if entity else "")

    def findings(self) -> Iterator[Finding]:
        claim, notes = self.claim, self.evidence.notes if self.evidence else ()
        if self.status == "never exercised":
            yield Finding("claim-unexercised", "warning", claim.span, f"this {claim.verb} was never tested")
        elif self.judgement is not None:
            yield from finding_of(claim, self.judgement, notes)
        elif self.evidence is not None:
            yield Finding("claim-failed", "error", claim.span, self.evidence.incident.diagnostic.message, notes=notes)


def evidence_of(conditions: Conditions, incident: Incident) -> Evidence:
    words = ["sojourn", "studio", conditions.model.name, "--seed", str(incident.seed)]
    for option, value in (
        ("--until", conditions.until),
        ("--warmup", conditions.warmup),
        ("--start", conditions.start),
    ):
        words += [] if value is None else [option, number_text(float(value))]
    for name, setting in conditions.params.items():
        words += [
            "--set",
            f"{name}={number_text(setting) if isinstance(setting, float) else dumps(setting, default=str)}",
        ]
    return Evidence(incident, path_to(conditions, incident), shlex.join(words))


def verdicts(conditions: Conditions, trials: Sequence[Trial], sample: Sample) -> Iterator[Verdict]:
    for copies in zip(*(trial.claims for trial in trials), strict=True):
        claim = copies[0]
        incident = next((trial.violations[claim.name] for trial in trials if claim.name in trial.violations), None)
        judgement = judge(claim, sample) if claim.verb == "EXPECT" else None
        checks = sum(copy.checks for copy in copies) if judgement is None else judgement.runs
        status: Status = "failed" if incident else "held" if checks else "never exercised"
        status = status if judgement is None else judgement.status
        evidence = evidence_of(conditions, incident) if incident and status != "held" else None
        yield Verdict(claim, status, checks, judgement, evidence)


def crashes(conditions: Conditions, trials: Sequence[Trial]) -> Iterator[tuple[Finding, Evidence]]:
    """One for each place at which runs failed."""
    by_place: dict[str, list[Incident]] = {}
    for incident in filter(None, (trial.crash for trial in trials)):
        by_place.setdefault(str(incident.diagnostic.span), []).append(incident)
    for first, *others in by_place.values():
        evidence, fault = evidence_of(conditions, first), first.diagnostic
        message = f"{len(others) + 1} of {len(trials)} runs failed: {fault.message}"
        yield Finding("run-failed", "error", fault.span, message, fault.hint, evidence.notes), evidence
