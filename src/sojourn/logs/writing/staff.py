"""The calendars, facilities, rosters and pools of a draft, and the INITIALs that say how many there are."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from typing import Any, NamedTuple

from sojourn.files.roster.headings import names as is_named
from sojourn.files.roster.headings import role_of
from sojourn.logs.discovery.process import Process
from sojourn.logs.discovery.rostered import GivenRoster
from sojourn.logs.discovery.staffing import Team
from sojourn.logs.log import Array
from sojourn.logs.week import hours_text, stretches
from sojourn.logs.writing.text import Names, array, comment, literal, number

_MOST_SHIFTS = 8
_MOST_CREWS = 3
# More people than this, who are all alike, are only counted.
_MOST_NAMED = 8
# A pool has weights if one member gets this many times as much of its work as another.
_UNEVEN = 4


class Staff(NamedTuple):
    """An INITIAL that says how many of a team there are."""

    name: str
    value: int
    team: int
    hours: str


class StaffWriter:
    """Writes the resources. `seized` has what each task takes, and `named` the name in the log of a lone facility."""

    def __init__(self, process: Process, names: Names, roster_file: str) -> None:
        self.roster_file = roster_file
        # The facility of each role in the roster.
        self.rostered: dict[str, str] = {}
        self.process, self.names, self.resources = process, names, process.resources
        self.staff: list[Staff] = []
        self.calendars: dict[bytes, str] = {}
        self.calendar_lines: list[str] = []
        self.lines: list[str] = []
        self.team_names: list[str] = []
        # For each facility: its team, the people whose work it does, and how many facilities share that work.
        self.stands_for: dict[str, tuple[int, list[int], int]] = {}
        region = f", HOLIDAYS:{literal(process.log.holidays or '')}"
        # What closes a team's calendar, and its SHIFTS, on holidays.
        self.closed, self.off = (region, ", CALENDAR:holidays") if self.resources.rest_on_holidays else ("", "")
        if process.log.holidays:
            self.calendar_lines.append(f"CALENDAR {{NAME:holidays{region}}}")
        elif process.roster and process.roster.has_holidays:
            about = 'add your region, as in HOLIDAYS:"GB-ENG", or dates as CLOSED'
            self.calendar_lines.append(f"CALENDAR {{NAME:holidays}}  ; {about}")
        members = [self._team(at, team) for at, team in enumerate(self.resources.teams)]
        self.seized: dict[int, str] = {}
        pools: dict[tuple[int, ...], str] = {}
        for task, teams in self.resources.pools.items():
            facilities = [one for team in teams for one in members[team]]
            if teams not in pools and len(facilities) > 1:
                wish = self.team_names[teams[0]] if len(teams) == 1 else self._named_after(task, "pool")
                pools[teams] = names.of(("pool", teams), wish, "pool")
                rule = self._rule(pools[teams], teams, facilities)
                self.lines.append(
                    f"POOL {{NAME:{pools[teams]}, MEMBERS:{array(facilities)}, RULE:{rule}{self._by(teams)}}}"
                )
            self.seized[task] = pools.get(teams, facilities[0])

    def calendar(self, hours: Array, wish: str) -> str:
        """Returns the name of the calendar with these hours, and declares it if it is new."""
        key = hours.astype(bool).tobytes()
        if key not in self.calendars:
            wish = "working" if not self.calendars and self._is_shared(hours) else wish
            self.calendars[key] = name = self.names.of(("calendar", key), f"{wish.lower().removesuffix(' team')} hours")
            listed = array(map(literal, hours_text(hours)))
            self.calendar_lines.append(f"CALENDAR {{NAME:{name}, HOURS:{listed}{self.closed}}}")
        return self.calendars[key]

    def _by(self, teams: tuple[int, ...]) -> str:
        """Returns the option that gives figures by class, if these teams serve some classes first."""
        served = [one for task, one in self.resources.precedence.items() if self.resources.pools.get(task) == teams]
        return f", BY:(P${self.names.attribute(served[0].attribute)})" if served else ""

    def _rule(self, pool: str, teams: tuple[int, ...], facilities: list[str]) -> str:
        """Returns how a pool picks among those who are free: at random, and seldom those who seldom do its work."""
        shares = self.resources.keenness(teams, [self.stands_for[name][:2] for name in facilities])
        keenness = {name: share / self.stands_for[name][2] for name, share in zip(facilities, shares, strict=True)}
        most = max(keenness.values())
        if most < _UNEVEN * min(keenness.values()):
            return "RANDOM"
        weights = ", ".join(f"{literal(name)}:{number(one / most, 2)}" for name, one in keenness.items())
        table = self.names.of(("weights", teams), f"{pool} weights")
        self.lines.append(f"INITIAL {table},{{{weights}}}")
        return f"EXPONENTIAL(1 / X${table}[P$MEMBER])"

    def _is_shared(self, hours: Array) -> bool:
        return sum(bool(((team.capacity() > 0) == hours).all()) for team in self.resources.teams) > 1

    def _named_after(self, task: int, kind: str) -> str:
        words = re.findall(r"[^\W_]+", self.process.tasks.names[task].lower())
        return " ".join([*([word for word in words if len(word) > 3] or words)[:2], kind])

    def _team_name(self, team: Team, tasks: list[int]) -> str:
        if team.role:
            return team.role
        people = [self.process.log.resources[person] for person in team.people]
        if len(people) == 1:
            return people[0]
        stem = re.sub(r"[\W\d_]+$", "", os.path.commonprefix(people))  # noqa: RUF071
        is_word = len(stem) > 3 and not any(one[len(stem) :][:1].isalpha() for one in people)
        wishes = [stem] * is_word + [self._named_after(task, "team") for task in tasks]
        return next((one for one in wishes if one not in self.team_names), f"{people[0]} team")

    def _team(self, at: int, team: Team) -> list[str]:
        """Declares a team, and returns its facilities."""
        work = self.resources.work
        tasks = work.task[work.team == at].value_counts().index.tolist()
        self.team_names.append(name := self._team_name(team, tasks))
        if not any(at in pool for pool in self.resources.pools.values()):
            return []
        activities = list(dict.fromkeys(self.process.tasks.names[task] for task in tasks))
        people = f" ({len(team.people)} names in the log)" * (len(team.people) > 1)
        self.lines += ["", *comment(f"{name}{people}: {', '.join(activities[:6])}{', ...' * (len(activities) > 6)}")]
        if team.role:
            return [self._rostered(at, team.role)]
        if team.levels is not None:
            return [self._counted(at, team, name, team.levels)]
        crews = defaultdict(list)
        for person, hours in team.hours.items():
            crews[hours.tobytes()].append(person)
        groups = list(crews.values()) if len(crews) <= _MOST_CREWS else [list(team.hours)]
        labels = (
            [name] if len(groups) == 1 else [f"{name.removesuffix(' team')} {crew}" for crew in "abc"[: len(groups)]]
        )
        return [one for label, group in zip(labels, groups, strict=True) for one in self._named(at, team, label, group)]

    def _rostered(self, at: int, role: str) -> str:
        self.rostered[role] = name = self.names.of(("team", at), f"{role.lower().removesuffix('s')}s", "role")
        calendar = ", CALENDAR:holidays" if self.process.roster and self.process.roster.has_holidays else self.off
        self.stands_for[name] = at, self.resources.teams[at].people, 1
        self.lines.append(f"FACILITY {{NAME:{name}{self._by((at,))}}}")
        self.lines.append(f"SCHEDULE {{RESOURCE:{name}, SHIFTS:LOAD({literal(self.roster_file)}){calendar}}}")
        return name

    def roster_rows(self, roster: GivenRoster) -> list[dict[str, Any]]:
        """Returns the roster for the model to load. A role that its facility could not be named after is renamed."""
        renamed = {role: name for role, name in self.rostered.items() if not is_named(role, name)}

        def spelled(heading: str, cell: object) -> object:
            is_role = role_of(heading) == "resource"
            return next((name for role, name in renamed.items() if is_role and is_named(str(cell), role)), cell)

        return [{heading: spelled(heading, cell) for heading, cell in row.items()} for row in roster.rows]

    def _initial(self, at: int, wish: str, count: int, hours: str) -> str:
        name = self.names.of(("staff", at, wish), wish.lower(), "staff")
        self.staff.append(Staff(name, count, at, hours))
        return f"X${name}"

    def _facility(self, name: str, capacity: str, hours: Array, team: Team, wish: str, by: str = "") -> str:
        self.lines.append(f"FACILITY {{NAME:{name}, CAPACITY:{capacity}{by}}}")
        if not hours.all():
            rule = ", RULE:PREEMPT" * team.pauses
            self.lines.append(f"SCHEDULE {{RESOURCE:{name}, CALENDAR:{self.calendar(hours, wish)}{rule}}}")
        return name

    def _counted(self, at: int, team: Team, wish: str, levels: Array) -> str:
        name, peak = self.names.of(("team", at, wish), wish, "resource"), int(levels.max())
        self.stands_for[name] = at, team.people, 1
        if (levels[levels > 0] == peak).all() and not team.reliefs:
            staff = self._initial(at, _staff(wish), peak, _hours(levels))
            return self._facility(name, staff, levels > 0, team, wish, self._by((at,)))
        shifts, entries = stretches(levels, team.reliefs), []
        most = self._initial(at, _staff(wish), peak, "at the peak") if len(shifts) > _MOST_SHIFTS else None
        for days, times, level in shifts:
            hours = f"{days} {times}".strip()
            label = f"{_staff(wish)} {days} {times[:5].replace(':', '')}"
            staff = f"round({most} * {level} / {peak})" if most else self._initial(at, label, level, hours)
            entries.append(f"{{hours:{literal(hours)},staff:{staff}}}")
        self.lines.append(f"FACILITY {{NAME:{name}{self._by((at,))}}}")
        rule = ", RULE:HAND_OVER" * team.pauses
        self.lines.append(f"SCHEDULE {{RESOURCE:{name}{rule}{self.off}, SHIFTS:{array(entries)}}}")
        return name

    def _named(self, at: int, team: Team, wish: str, people: list[int]) -> list[str]:
        """Declares each person. A smaller staff does without the least busy, and a larger has more like the first."""
        hours = team.hours[people[0]]
        are_alike = all((team.hours[person] == hours).all() for person in people)
        is_asked_for = any(at in self.resources.pools[task] for task in self.resources.loyalty)
        if (
            are_alike
            and len(people) > _MOST_NAMED
            and not is_asked_for
            and {team.at_once[one] for one in people} == {1}
        ):
            return [self._counted(at, team, wish, hours * len(people))]
        staff = self._initial(at, _staff(wish), len(people), _hours(hours) if are_alike else "each their own")
        facilities = []
        if are_alike and len({team.at_once[one] for one in people}) == 1:
            people = sorted(
                people, key=lambda one: re.sub(r"\d+", lambda n: n[0].zfill(9), self.process.log.resources[one])
            )
        for place, person in enumerate(people, 1):
            # A place that people fill in turn is no one of them.
            own = (
                f"{wish.lower().removesuffix(' team')} {place}"
                if team.takes_turns
                else self.process.log.resources[person]
            )
            name = self.names.of(("person", person), own, "resource")
            self.stands_for[name] = (at, team.people, len(team.hours)) if team.takes_turns else (at, [person], 1)
            capacity = _times(team.at_once[person], f"({staff} >= {place})")
            facilities.append(self._facility(name, capacity, team.hours[person], team, wish if are_alike else own))
        more = self.names.of(("more", at, wish), f"more {wish.lower()}", "resource")
        self.stands_for[more] = self.stands_for[facilities[0]]
        capacity = _times(team.at_once[people[0]], f"max(0,{staff} - {len(people)})")
        return [*facilities, self._facility(more, capacity, hours, team, wish)]


def _staff(team: str) -> str:
    return f"{team.removesuffix(' team')} staff"


def _times(factor: int, expression: str) -> str:
    return f"{factor} * {expression}" if factor > 1 else expression


def _hours(levels: Array) -> str:
    return "always" if levels.all() else ", ".join(hours_text(levels > 0))
