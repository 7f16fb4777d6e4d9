"""The teams, the pools that they form, and how each task picks from its pool."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sojourn.logs.discovery.hours import evidence_of, opening_hours, spells_with
from sojourn.logs.discovery.priorities import Precedence, find_precedence, find_urgency
from sojourn.logs.discovery.rostered import GivenRoster, by_role, no_role_fits
from sojourn.logs.discovery.staffing import Team, find_staffing, under_way
from sojourn.logs.discovery.tasks import Tasks
from sojourn.logs.discovery.teams import find_loyalty, find_pools, find_teams
from sojourn.logs.discovery.waits import last_free
from sojourn.logs.log import DAY, NOBODY, Array, EventLog, Frame
from sojourn.logs.week import ALWAYS, SLOTS, coverage, open_until, slot_of

# A team only stands in if it does less than this share of a task, and has so many times that share of its staff.
_LITTLE, _IDLE = 0.04, 4


@dataclass
class Resources:
    """Who does what.

    Attributes:
        teams: The teams.
        pools: The teams that do each task which needs a resource.
        loyalty: How often a task waits for whoever of its pool last had the case.
        precedence: Which cases a task serves first.
        goes_before: For a task that its staff do first, the tasks that wait meanwhile.
        work: The events that had a resource, with the last moment before each at which one was `free`, and the time
            that was `worked` on it.
        rest_on_holidays: Whether hardly any work is begun on public holidays.
    """

    teams: list[Team]
    pools: dict[int, tuple[int, ...]]
    loyalty: dict[int, float]
    precedence: dict[int, Precedence]
    goes_before: dict[int, list[int]]
    work: Frame
    rest_on_holidays: bool = False

    def hours_of(self, task: int) -> Array:
        """Returns the hours in which a task can be begun."""
        return sum(self.teams[team].capacity() for team in self.pools[task]) > 0 if task in self.pools else ALWAYS

    def keenness(self, pool: tuple[int, ...], groups: Iterable[tuple[int, list[int]]]) -> list[float]:
        """Returns for each team and some of its people their share of a pool's work, of that begun in their hours."""
        work = self.work.loc[self.work.task.isin([task for task, its in self.pools.items() if its == pool])]
        begun = np.bincount(work.resource, minlength=self.work.resource.max() + 1)
        by_slot, shares = np.bincount(slot_of(work.start.to_numpy()), minlength=SLOTS), []
        for team, people in groups:
            hours = np.any([self.teams[team].hours_of(person) for person in people], axis=0)
            # The starts that are added keep chance from making anyone seem idle.
            shares.append(float((begun[people].sum() + 3) / (by_slot[hours].sum() + 10)))
        return shares

    def last_free(self, task: int, time: float, tolerance: float) -> float:
        """Returns the last moment up to a time at which someone was free for a task."""
        shares = ((self.work[self.work.team == team], self.teams[team].capacity()) for team in self.pools[task])
        return float(max(last_free(work, capacity, np.array([time]), tolerance)[0] for work, capacity in shares))


def find_resources(
    log: EventLog, tasks: Tasks, events: Frame, attributes: Frame, roster: GivenRoster | None
) -> Resources:
    """Finds the resources from events that have their `task`, and the time at which they were `asked` for.

    Teams that the `roster` has a role for take their hours from it.
    """
    is_served = (events.resource != NOBODY) & ~events.gave_up & ~(events.is_open & (events.start == events.end))
    needs_one = ((events.resource != NOBODY) | events.gave_up | events.is_open).groupby(events.task).transform(
        "mean"
    ) >= 0.5
    work = _without_asides(events[is_served & needs_one]).assign(free=np.nan, worked=np.nan)
    if work.empty:
        if roster:
            raise no_role_fits(roster)
        return Resources([], {}, {}, {}, {}, work)
    work["typical"] = (work.end - work.start).groupby(work.task).transform("median")
    groups = find_teams(work)
    rostered: dict[int, Team] = {}
    if roster:
        roles = by_role(roster, log, work, groups)
        groups = [people for _, people in roles]
        rostered = {
            at: Team(who, levels=roster.levels[role], role=role) for at, (role, who) in enumerate(roles) if role
        }
    work["team"] = work.resource.map({person: team for team, people in enumerate(groups) for person in people})
    pools = find_pools(work)
    work["pool"] = _numbered(pools, work)
    several = [task for task, pool in pools.items() if sum(len(groups[team]) for team in pool) > 1]
    alone = set(several) - tasks.holds - tasks.leads.keys() - set(tasks.leads.values())
    loyalty, is_kept = find_loyalty(work[work.task.isin(several)])
    loyalty = {task: share for task, share in loyalty.items() if task in alone and not rostered.keys() & pools[task]}
    kept = work.loc[is_kept.index[is_kept]].query("task in @loyalty")
    work["is_kept"] = work.index.isin(kept.index)
    keeping = {team for task in loyalty for team in pools[task]}
    shares = dict(list(work.groupby("team")))
    spells = spells_with(log, work)
    general = opening_hours(evidence_of(log, work, spells).costs(), coverage(spells))
    teams = [
        rostered.get(team) or find_staffing(log, people, shares[team], team in keeping, general)
        for team, people in enumerate(groups)
    ]
    pools = {task: _without_stand_ins(pools[task], teams, rows) for task, rows in work.groupby("task")}
    work["pool"] = _numbered(pools, work)

    for _, rows in work.groupby("pool"):
        starts, pool = rows.start, pools[rows.task.iloc[0]]
        moments = [last_free(shares[one], teams[one].capacity(), starts.to_numpy(), log.tolerance) for one in pool]
        work.loc[starts.index, "free"] = np.max(moments, axis=0)
    own_work = work.groupby("resource")
    for person, rows in kept.groupby("resource"):
        team = teams[rows.team.iloc[0]]
        capacity = team.hours_of(person) * team.at_once.get(person, 1)
        work.loc[rows.index, "free"] = last_free(
            own_work.get_group(person), capacity, rows.start.to_numpy(), log.tolerance
        )
    for person, rows in work[work.team.isin([at for at, team in enumerate(teams) if team.pauses])].groupby("resource"):
        hours = teams[rows.team.iloc[0]].hours_of(person)
        work.loc[rows.index, "worked"] = open_until(hours, rows.end.to_numpy()) - open_until(
            hours, rows.start.to_numpy()
        )
    precedence = {
        int(task): found for task, rows in work.groupby("task") if (found := find_precedence(log, rows, attributes))
    }
    return Resources(
        teams, pools, loyalty, precedence, find_urgency(log, work, pools), work, _rest_on_holidays(log, work)
    )


def _numbered(pools: dict[int, tuple[int, ...]], work: Frame) -> Frame:
    numbers = {pool: number for number, pool in enumerate(dict.fromkeys(pools.values()))}
    return work.task.map({task: numbers[pool] for task, pool in pools.items()})


def _without_stand_ins(pool: tuple[int, ...], teams: list[Team], work: Frame) -> tuple[int, ...]:
    """Drops the teams that do little of a task's `work`, though they seem to be there for much of it.

    Their other work is not in the log, and they would add staff that the task does not have.
    """
    slots, done = slot_of(work.start.to_numpy()), work.team.value_counts(normalize=True)
    there = {team: teams[team].capacity()[slots] for team in pool}
    everyone = np.maximum(sum(there.values()), 1)
    return tuple(
        team
        for team in pool
        if teams[team].role or done[team] >= min(_LITTLE, done.max(), (there[team] / everyone).mean() / _IDLE)
    )


def _rest_on_holidays(log: EventLog, work: Frame) -> bool:
    days = np.arange(work.start.min() // DAY, work.start.max() // DAY + 1)
    starts = (work.start // DAY).value_counts().reindex(days, fill_value=0)
    is_holiday = log.on_holidays(days * DAY)
    return bool(starts[is_holiday].sum() < 0.1 * starts.groupby(days % 7).transform("median")[is_holiday].sum())


def _without_asides(work: Frame) -> Frame:
    """Drops the tasks that take no time, and are done in the middle of others or by names that are never busy.

    They wait for nobody.
    """
    is_instant = (work.end == work.start).groupby(work.task).transform("mean") > 0.9
    lasting = work[work.end > work.start].groupby("resource")
    meanwhile = work.start[is_instant] * 0
    for person, rows in work[is_instant].groupby("resource"):
        if person in lasting.groups:
            own = lasting.get_group(person)
            meanwhile[rows.index] = np.minimum(under_way(own, rows.start - 1e-3), under_way(own, rows.start + 1e-3))
    are_asides = (meanwhile > 0).groupby(work.task).mean() > 0.1
    are_asides |= ~work.resource[is_instant].isin(list(lasting.groups)).groupby(work.task).any()
    counted = work.queued.notna().groupby(work.task).any()
    return work[~work.task.isin(are_asides.index[are_asides & ~counted[are_asides.index]])]
