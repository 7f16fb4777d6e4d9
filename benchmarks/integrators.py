"""Differential equations solved by Sojourn and by SciPy's solve_ivp, at equal accuracy."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.simulators import load_model
from benchmarks.workload import Figure, Form, Outcome, Run, Target, Unavailable, Workload

TOLERANCES = [10 ** (-half / 2) for half in range(4, 25)]


@dataclass(frozen=True)
class Problem:
    """The model beside `module_file` has an INITIAL `tolerance`. `solve(method, tolerance)` is its rival."""

    module_file: str
    names: Sequence[str]
    solve: Callable[[str, float], Sequence[float]]
    exact: Callable[[], Sequence[float]]
    accuracy: float
    """The greatest relative error allowed in any of the answers."""

    def workload(self, title: str, methods: Sequence[str], ratio: float) -> Workload:
        rivals = [Form("scipy", functools.partial(self._by_scipy, method), method, size=1) for method in methods]
        return Workload(
            title=title,
            unit="solution",
            size=20,
            figure=Figure("Relative error", expected=0.0, slack=self.accuracy),
            forms=(Form("sojourn", self._by_sojourn), *rivals),
            targets=(Target(ratio, ("scipy",)),),
        )

    def _by_scipy(self, method: str) -> Run:
        return self._calibrated(functools.partial(self.solve, method))

    def _by_sojourn(self) -> Run:
        model = load_model(self.module_file)

        def solve(tolerance: float) -> list[float]:
            found = model.run(params={"tolerance": tolerance}).savevalues
            return [found[name] for name in self.names]

        return self._calibrated(solve)

    def _calibrated(self, solve: Callable[[float], Sequence[float]]) -> Run:
        """Runs at the loosest tolerance that is accurate enough."""
        exact = self.exact()

        def error(tolerance: float) -> float:
            return max(abs(found / wanted - 1) for found, wanted in zip(solve(tolerance), exact, strict=True))

        tolerance = next((one for one in TOLERANCES if error(one) <= self.accuracy), None)
        if tolerance is None:
            raise Unavailable(f"no tolerance gives an error of {self.accuracy:g}")
        return lambda size, seed: Outcome(size, max(error(tolerance) for _ in range(size)))


def at_end(rates: Callable, until: float, start: Sequence[float], floor: float, jacobian: Callable | None = None):
    """A `solve` whose absolute tolerance is `floor` times the relative one. Implicit methods get the Jacobian."""

    def solve(method: str, tolerance: float) -> Sequence[float]:
        from scipy.integrate import solve_ivp

        given = {"jac": jacobian} if jacobian and method in ("LSODA", "BDF", "Radau") else {}
        return solve_ivp(rates, (0, until), start, method, rtol=tolerance, atol=floor * tolerance, **given).y[:, -1]

    return solve
