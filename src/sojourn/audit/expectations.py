"""Judges an EXPECT over several runs: by the intervals of its comparisons where they are < and >."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple

import numpy as np

from sojourn.audit.findings import Finding
from sojourn.blocks.claims import Claim, claims_of
from sojourn.experiments.analysis.intervals import Estimate, estimate
from sojourn.experiments.replications import Replications
from sojourn.experiments.sample import Sample

Status = Literal["held", "failed", "undecided", "never exercised"]


class Judgement(NamedTuple):
    """`margin` is by how much the closest comparison holds; it is negative if it does not."""

    status: Status
    held: int = 0
    runs: int = 0
    margin: Estimate | None = None

    def __str__(self) -> str:
        said = f"true in {self.held} of {self.runs} run{'s' * (self.runs != 1)}"
        if self.margin is None:
            return said
        return f"{said}; its margin is {self.margin.mean:.4g} ± {self.margin.half_width:.2g}, with 95% confidence"


def judge(claim: Claim, sample: Sample) -> Judgement:
    outcomes = sample.at("claims", claim.name, "held")
    held, runs = int(np.nansum(outcomes)), int(np.sum(~np.isnan(outcomes)))
    if runs == 0:
        return Judgement("never exercised")
    margins = [estimate(sample.at("claims", claim.name, "margins", at)) for at in range(len(claim.bounds))]
    ways = [[margins[at] for at in way] for way in claim.alternatives]
    # The closest comparison of each alternative that could be evaluated in every run.
    closest = [min(way, key=_closeness) for way in ways if all(margin.n == runs for margin in way)]
    if runs == 1 or not closest:
        return Judgement("held" if held == runs else "failed", held, runs)
    best = max(closest, key=_closeness)
    if held == runs:
        return Judgement("held", held, runs, best if best.mean >= 0 else None)
    if best.low > 0:
        return Judgement("held", held, runs, best)
    # With no spread, the runs themselves say whether < or <= was meant.
    return Judgement("failed" if best.high < 0 or best.half_width == 0 else "undecided", held, runs, best)


def _closeness(margin: Estimate) -> tuple[bool, float]:
    return margin.high >= 0, margin.low


def finding_of(claim: Claim, judgement: Judgement, notes: tuple[str, ...] = ()) -> Iterator[Finding]:
    notes = (str(judgement), *notes)
    if judgement.status == "failed":
        yield Finding("claim-failed", "error", claim.span, f"EXPECT failed: {claim.wording}", notes=notes)
    elif judgement.status == "undecided":
        message = f"these runs cannot tell whether this holds: {claim.wording}"
        yield Finding("claim-undecided", "warning", claim.span, message, notes=notes)


def unmet_in(found: Replications) -> list[Finding]:
    plan = found.plan
    with closing(found.model.assemble(plan.seed, 0, plan.params)) as setup:
        expectations = [claim for claim in claims_of(setup.sim) if claim.verb == "EXPECT"]
    return [finding for claim in expectations for finding in finding_of(claim, judge(claim, found.sample))]
