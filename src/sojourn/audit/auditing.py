"""One audit: the text is surveyed, the model is run with several seeds, and its claims are judged."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from sojourn.audit.execution import verdicts
from sojourn.audit.execution.coverage import untaken
from sojourn.audit.execution.following import Flows, follow_flows
from sojourn.audit.execution.queues import Queues
from sojourn.audit.execution.theory import Station, textbook_stations
from sojourn.audit.execution.ties import order_dependence
from sojourn.audit.execution.trials import Conditions, Trial, sample_of
from sojourn.audit.findings import Finding, in_order, position
from sojourn.audit.static.survey import Survey
from sojourn.errors import ModelError
from sojourn.language.program import Program
from sojourn.results.result import strict_json
from sojourn.running.model import DEFAULT_SEED, Model
from sojourn.running.run import Run

if TYPE_CHECKING:
    from sojourn.results.html import Page

DEFAULT_SEEDS = 10
MOST_SEEDS = 1000


class Audit:
    """`findings` has the gravest first. `data` is the tree that `--json` prints."""

    def __init__(self, conditions: Conditions, seeds: range) -> None:
        model = self.model = conditions.model
        self.survey = Survey(model, conditions.params) if isinstance(model, Program) else None
        self.trials: list[Trial] = []
        self.verdicts: list[verdicts.Verdict] = []
        self.crashes: list[verdicts.Evidence] = []
        self.stations: list[Station] = []
        self.queues: Queues | None = None
        self.flows = Flows()
        found = [Finding("language", "warning", one.span, one.message, one.hint) for one in model.check()]
        found += self.survey.findings() if self.survey else []
        with closing(conditions.begin(seeds.start)) as run:
            self.unit = run.setup.unit
        if seeds and (refusal := _endless(run)):
            found.append(refusal)
        elif seeds:
            found += self._execute(conditions, seeds)
        self.findings = in_order(found)

    def _execute(self, conditions: Conditions, seeds: range) -> list[Finding]:
        trials = self.trials = [Trial(conditions, seed) for seed in seeds]
        sample = sample_of(trials)
        self.flows = follow_flows(conditions, seeds.start)
        self.verdicts = sorted(verdicts.verdicts(conditions, trials, sample), key=lambda one: position(one.claim.span))
        self.queues = Queues(trials, sample)
        self.stations = list(textbook_stations(self.survey.traffic, sample)) if self.survey else []
        found = [*self.queues.findings()]
        for finding, evidence in verdicts.crashes(conditions, trials):
            found.append(finding)
            self.crashes.append(evidence)
        # What a run did not reach because it failed is no finding of its own.
        judged = [one for one in self.verdicts if not self.crashes or one.status != "never exercised"]
        found += [finding for verdict in judged for finding in verdict.findings()]
        if not self.crashes:
            found += untaken(trials, self.flows, self.survey.outline if self.survey else None)
            # In classic GPSS the order within an instant is part of the language.
            found += order_dependence(conditions, trials) if self.model.dialect != "classic" else ()
        return found

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def passed(self) -> bool:
        return self.count("error") == 0

    def __repr__(self) -> str:
        return f"<Audit of {self.model.name}: {self.count('error')} errors, {self.count('warning')} warnings>"

    @property
    def data(self) -> dict[str, Any]:
        from sojourn.audit.dossier.tree import tree_of

        return tree_of(self)

    def page(self) -> Page:
        from sojourn.audit.dossier.pages import dossier_page

        return dossier_page(self.data)

    def to_json(self) -> str:
        return strict_json(self.data)

    def to_html(self) -> str:
        return self.page().document()

    def to_markdown(self) -> str:
        from sojourn.audit.dossier.markdown import dossier_markdown

        return dossier_markdown(self.data)

    def _repr_html_(self) -> str:
        return self.page().fragment()


def _endless(run: Run) -> Finding | None:
    try:
        run.require_an_end()
    except ModelError as error:
        (why,) = error.diagnostics
        return Finding("not-run", "warning", why.span, f"only the text was audited, since {why.message}", why.hint)
    return None


def audit(
    model: Model,
    *,
    seeds: int = DEFAULT_SEEDS,
    seed: int = DEFAULT_SEED,
    until: float | None = None,
    warmup: float | None = None,
    start: float | None = None,
    params: Mapping[str, object] | None = None,
    between_slices: Callable[[Run], None] | None = None,
) -> Audit:
    """Audits a model with `seeds` runs, whose seeds count up from `seed`. With none, only its text is examined."""
    if not isinstance(seeds, int) or not 0 <= seeds <= MOST_SEEDS:
        raise ModelError.saying(f"the number of seeds is a whole number from 0 to {MOST_SEEDS:,}, not {seeds!r}")
    return Audit(Conditions(model, until, warmup, start, params or {}, between_slices), range(seed, seed + seeds))
