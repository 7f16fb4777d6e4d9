"""The people of one shift, and a look at the shifts to come."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64

from sojourn.components.roster.timetables import Phase, Timetable
from sojourn.kernel.lending.capacity_plan import PlanCursor
from sojourn.kernel.lending.rota import OFF_DUTY, ON_DUTY
from sojourn.kernel.lending.units import Unit
from sojourn.kernel.state import Transient
from sojourn.kernel.timeline import WEEK, Timeline

# Public holidays spoil a week or two. What has not come about in this time is taken never to.
_ROUND: Final = 8.0 * WEEK


@final
class Team:
    """The `staff` of one shift. Its `name` tells it from the others, also after an edit.

    Teams with the same `series`, if that is not empty, work one shift on different days.
    """

    def __init__(self, name: str, timetable: Timetable, staff: float, series: str = "") -> None:
        self.name: Final = name
        self.series: Final = series
        self.timetable: Final = timetable
        self.staff: Final = staff
        self.phase: Transient[Phase] = Phase(OFF_DUTY, math.inf, None)
        self.units: Transient[list[Unit]] = []
        # Its free units, the longest idle first, each with a number that orders them among all teams.
        self.free: Transient[dict[Unit, int]] = {}
        self.held: Transient[i64] = 0

    def enter(self, phase: Phase) -> None:
        """Goes on to the next phase of its timetable."""
        self.phase = phase

    def longest_idle(self) -> Unit | None:
        """The unit that has been free for longest, if any is."""
        for unit in self.free:
            return unit
        return None

    def lasts_until(self, until: float) -> bool:
        """Whether it is at work, and goes on without a pause until a time."""
        return self.timetable.lasts_until(self.phase, until)


@final
class ShiftsAhead(PlanCursor):
    """The phases of some teams, from now on. No listed day is closed from `regular_from` on.

    If `overstays`, those who are held count as being there: they are kept from nobody, so the rest are the room.
    """

    def __init__(self, teams: list[Team], timeline: Timeline, regular_from: float, overstays: bool) -> None:
        super().__init__(0, 0.0, 0.0)
        self.teams: Final = teams
        self.timeline: Final = timeline
        self.regular_from: Final = regular_from
        self.overstays: Final = overstays
        self.phases: Final = [team.phase for team in teams]
        self._find_end()

    def _find_end(self) -> None:
        self.ends = math.inf
        for phase in self.phases:
            self.ends = min(self.ends, phase.ends)
        self.due = self.ends

    def capacity(self) -> float:
        return self.lasting(-math.inf)

    def on_duty(self) -> list[float]:
        return [team.staff if self.phases[at].duty == ON_DUTY else 0.0 for at, team in enumerate(self.teams)]

    def lasting(self, until: float) -> float:
        total = 0.0
        for at, team in enumerate(self.teams):
            phase = self.phases[at]
            if team.timetable.lasts_until(phase, until):
                total += team.staff
            elif self.overstays or phase.duty == ON_DUTY:
                total += float(team.held)
        return total

    def team_stays(self, team: i64, until: float) -> bool:
        return self.teams[team].timetable.lasts_until(self.phases[team], until)

    def move_on(self, now: float) -> None:
        for at, team in enumerate(self.teams):
            if self.phases[at].ends <= now:
                self.phases[at] = team.timetable.phase_at(now)
        self._find_end()
        seconds = self.timeline.seconds(now)
        self.step = i64(seconds % _ROUND if now >= self.regular_from else -1.0 - seconds)
