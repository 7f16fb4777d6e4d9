"""A thermostat that switches some 500 times: the cost of finding a crossing and starting again."""

import math

from benchmarks.integrators import Problem

UNTIL = 1000
HALF_CYCLE = 10 * math.log(11 / 9)


def solve(method, tolerance):
    from scipy.integrate import solve_ivp

    def rates(t, u):
        return [(10 + 20 * on - u[0]) / 10]

    def reached(t, u):
        return u[0] - (21 if on else 19)

    reached.terminal = True
    latest, values, on = 0.0, [19.0], True
    while True:
        part = solve_ivp(rates, (latest, UNTIL), values, method, events=reached, rtol=tolerance, atol=tolerance)
        if part.status != 1:
            return [latest]
        latest, values, on = part.t[-1], part.y[:, -1], not on


PROBLEM = Problem(__file__, ["latest"], solve, lambda: [UNTIL // HALF_CYCLE * HALF_CYCLE], accuracy=1e-6)
WORKLOAD = PROBLEM.workload("A thermostat that switches 498 times", ["RK45", "LSODA"], 10)
