"""When each team is there, and how much it can do at once."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sojourn.logs.discovery.headcounts import find_headcounts
from sojourn.logs.discovery.hours import evidence_of, opening_hours, shared_hours, spells_with
from sojourn.logs.discovery.turns import shifts_rotate, work_piles_up
from sojourn.logs.log import DAY, HOUR, WEEK, Array, EventLog, Frame
from sojourn.logs.week import PER_DAY, PER_HOUR, SLOTS, coverage, open_until, openings_until, slot_of

_MOST_AT_ONCE = 400
_FEW_STARTS = 20


@dataclass
class Team:
    """People who do the same tasks, or one name in the log that may stand for several.

    Attributes:
        people: All who appear in the log.
        hours: The hours of those who are there at a time, the busiest first.
        at_once: How many tasks each of those does at once.
        levels: How many are at work in each slot of the week, if the team is only counted and not named.
        reliefs: The slots of the day at which fresh people take over from those who are counted.
        is_full_at_times: Whether the log shows it fully busy. If not, it may be larger than it seems.
        pauses: Whether its work stands still when it closes, rather than being finished in overtime.
        stays_late: Whether its hours were lengthened, since no work was ever left for the next day.
        takes_turns: Whether its `hours` are those of places that its people fill in turn, by no weekly roster.
        role: What a roster that was given calls it, if its `levels` are from there.
    """

    people: list[int]
    hours: dict[int, Array] = field(default_factory=dict)
    at_once: dict[int, int] = field(default_factory=dict)
    levels: Array | None = None
    reliefs: list[int] = field(default_factory=list)
    is_full_at_times: bool = False
    pauses: bool = False
    stays_late: bool = False
    takes_turns: bool = False
    role: str | None = None

    def capacity(self) -> Array:
        """Returns how many tasks it can do at once in each slot of the week."""
        if self.levels is not None:
            return self.levels
        return sum(hours * self.at_once[person] for person, hours in self.hours.items())

    def hours_of(self, person: int) -> Array:
        """Returns the hours of one of its people."""
        return self.hours[person] if self.levels is None and person in self.hours else self.capacity() > 0


def under_way(work: Frame, times: Array) -> Array:
    """Returns how many of these events are under way at each time."""
    return np.searchsorted(np.sort(work.start), times, "right") - np.searchsorted(np.sort(work.end), times, "right")


def find_staffing(log: EventLog, people: list[int], work: Frame, keeps_cases: bool, general: Array) -> Team:
    """Returns a team as its events show it. Each says when it was `asked` for, and whether its case `is_kept`.

    A team that is seen too seldom to show hours of its own has the `general` ones.
    """
    team, spells = Team(people), spells_with(log, work)
    covered = coverage(spells)
    own = dict(list(work.groupby("resource")))
    present = _present_at_once(people, own)
    if len(work) < _FEW_STARTS:
        team.hours = {person: general.copy() for person in present}
    else:
        evidence = [evidence_of(log, own[person], spells) for person in present]
        shared = shared_hours([one.costs() for one in evidence], covered)
        together = evidence_of(log, work, spells)
        for person, one, hours in zip(present, evidence, shared, strict=True):
            team.hours[person] = one.without_days_off(together.without_days_off(hours))
    team.at_once = {person: _tasks_at_once(own[person], len(people) == 1) for person in present}
    lasting = work[work.end > work.start]
    waited = _taken_from_the_queue(lasting, log.tolerance)
    busy = under_way(lasting, lasting.start)
    if waited.sum() >= max(10, 0.02 * len(lasting)) and busy.max() <= _MOST_AT_ONCE and not keeps_cases:
        slots = slot_of(lasting.start.to_numpy())
        # Where people take turns on the shifts, their own hours add up to more than are ever there.
        is_overstated = (team.capacity()[slots] > busy)[waited].mean() > 0.3
        team.is_full_at_times = not is_overstated
        if (len(people) == 1 or is_overstated) and (found := find_headcounts(lasting, waited)):
            team.levels = found.levels * opening_hours(evidence_of(log, work, spells).costs(), covered)
            team.reliefs, team.is_full_at_times = found.reliefs, True
    if len(people) == 1 and team.levels is None:
        team.levels = team.capacity()
    _settle_closing(team, work)
    if team.levels is None and len(lasting):
        most = int(np.quantile(busy, 0.99, method="higher"))
        is_spare = team.capacity()[slot_of(lasting.start.to_numpy())] > busy
        if most < team.capacity().max() and (
            work_piles_up(lasting, is_spare, log.tolerance) or shifts_rotate(lasting, team.hours)
        ):
            _make_places(team, most)
    return team


def _make_places(team: Team, most: int) -> None:
    """Shares the `most` tasks at once among the busiest people. Each is there when those before are not enough."""
    rostered, shares = team.capacity(), np.array_split(np.arange(most), min(most, len(team.hours)))
    places = dict(zip(team.hours, shares, strict=False))
    team.hours = {person: rostered > own[0] for person, own in places.items()}
    team.at_once, team.takes_turns = {person: len(own) for person, own in places.items()}, True


def _present_at_once(people: list[int], own: dict[int, Frame]) -> list[int]:
    """Returns the busiest people, as many as are on the staff in a full week."""
    first, last = np.array([(own[person].start.min(), own[person].end.max()) for person in people]).T
    if last.max() - first.min() < 3 * WEEK:
        return people
    weeks = np.linspace(first.min(), last.max() - WEEK, 50)[:, None]
    return people[: max(1, round(np.quantile(((first <= weeks + WEEK) & (last >= weeks)).sum(axis=1), 0.75)))]


def _tasks_at_once(work: Frame, may_be_several: bool) -> int:
    lasting = work[work.end > work.start]
    busy = under_way(lasting, lasting.start)
    if not len(busy) or (busy > 1).mean() < 0.04:
        return 1
    return int(busy.max() if may_be_several and np.median(busy) > 1 else np.quantile(busy, 0.97, method="higher"))


def _taken_from_the_queue(work: Frame, tolerance: float) -> Array:
    """Tells which events waited, and began just as their resource ended another."""
    follows = np.zeros(len(work), bool)
    starts, ends = work.start.to_numpy(), work.end.to_numpy()
    for rows in work.groupby("resource").indices.values():
        ended = np.sort(ends[rows])
        last = np.searchsorted(ended, starts[rows], "right") - 1
        follows[rows] = (last >= 0) & (starts[rows] - ended[last] <= min(tolerance, 1.001))
    return follows & ~(work.start - work.asked <= tolerance).to_numpy()


def _settle_closing(team: Team, work: Frame) -> None:
    """Finds what becomes of the work that is in hand, or waiting, when people go."""
    paused = late = 0
    for person, own in work.groupby("resource"):
        hours, start, end = team.hours_of(person), own.start.to_numpy(), own.end.to_numpy() - 1e-3
        is_closed = ~hours[slot_of(end)] & (end > start)
        goes_over = ~is_closed & (openings_until(hours, end) > openings_until(hours, start))
        # Work that went on through a closing took about its usual time, and work that stood still took far longer.
        worked = open_until(hours, end) - open_until(hours, start)
        stood_still = goes_over & (end - start - own.typical > own.typical - worked)
        paused += stood_still.sum()
        late += (is_closed & hours[slot_of(start)]).sum() + (goes_over & ~stood_still).sum()
    team.pauses = bool(paused >= max(3, late))

    hours = team.capacity() > 0
    asked, start = work.asked.fillna(work.start).to_numpy(), work.start.to_numpy()
    shut = start - asked - (open_until(hours, start) - open_until(hours, asked))
    nights = len(np.unique(start[shut > HOUR] // DAY))
    if hours.all() or team.pauses or nights > 0.02 * len(np.unique(start // DAY)):
        return
    # Nothing was left overnight, so people stay until the work is done. Breaks are not filled.
    is_shut = ~np.any([np.roll(hours, -ahead) for ahead in range(1, PER_DAY // 6)], axis=0)
    lasts = np.flatnonzero(hours & is_shut)
    for last in lasts:
        # Days whose work happened to end a little sooner than others close with them, on the hour.
        leads = (lasts - last + PER_DAY // 2) % PER_DAY - PER_DAY // 2
        close = (last + leads[leads <= 2 * PER_HOUR].max()) // PER_HOUR * PER_HOUR + 3 * PER_HOUR
        later = np.arange(last + 1, close) % SLOTS
        team.stays_late = True
        for own in [*team.hours.values(), *([] if team.levels is None else [team.levels])]:
            if own[last] and not own.all():
                own[later[~hours[later]]] = own[last]
