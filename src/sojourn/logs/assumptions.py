"""What a draft assumes, and what its log could not show, in sentences."""

from __future__ import annotations

import numpy as np

from sojourn.errors import counted
from sojourn.logs.discovery.process import Process
from sojourn.logs.discovery.staffing import under_way
from sojourn.logs.log import duration_text
from sojourn.logs.reading.roles import listed
from sojourn.logs.week import coverage, open_until, slot_of

_FEW = 20
_HARDLY = 0.02
# The share of starts that those who finish their work after their shift may explain.
_OVERTIME = 0.15


def assumptions(process: Process) -> list[str]:
    """Returns the sentences, those about the log's shape first."""
    source = process.log.source
    read = [
        note.removeprefix(f"{source}: ").removeprefix(f"{source.partition(', sheet ')[0]}: ")
        for note in process.log.notes
    ]
    return [
        *(f"{note[0].upper()}{note[1:]}." for note in read),
        *_of_the_log(process),
        *process.notes,
        *_of_staff(process),
        *_of_the_roster(process),
    ]


def _of_the_log(process: Process) -> list[str]:
    log, rows, notes = process.log, process.rows, []
    if log.only_stamp:
        notes.append(
            f"The log has only the {log.only_stamp} of each activity, so it cannot tell work from waiting. Work was "
            "taken to last as long as neither its case nor its resource had anything else to do, which overstates "
            "it. Put in measured times before you decide on staff."
        )
    if log.resolution >= 900:
        notes.append(f"Times are rounded to {duration_text(log.resolution)}, so shorter work and waits cannot be seen.")
    if log.replications > 1:
        notes.append(f"The log has {log.replications} replications, which were all used.")
    elif len(log.spells) > 1:
        notes.append(
            f"The log is silent from {log.moment(log.spells[0, 1])} to {log.moment(log.spells[1, 0])}, "
            "which was taken for a gap in it."
        )
    if (share := (coverage(log.spells) > 0).mean()) < 1:
        notes.append(
            f"The log covers {share:.0%} of the week. The other hours are not closed: they are as on the days that it "
            "has, or else open at the mean rate."
        )
    firsts = rows[rows.ready.isna()]
    if backlog := process.arrivals.backlog:
        notes.append(
            f'There was always a case waiting for "{process.label(backlog.task)}", so the log shows what was done, '
            "and not what was asked for. The model keeps that queue filled: more staff there get more cases done. If "
            "you know the demand, put it in the GENERATE."
        )
    elif (firsts.queued.isna() & (firsts.free < firsts.start)).mean() > 0.1:
        notes.append(
            "A case is first seen when its first activity starts, so the log hides the queue before that. The model "
            "has one, from arrivals at random."
        )
    elif process.arrivals.gaps is None:
        notes.append("Cases arrive at random, at the rate of the hour.")
    if (early := (rows.start < rows.ready - log.tolerance).mean()) > 0.05:
        notes.append(
            f"{early:.0%} of the activities start before their case's last one has ended, in no fixed pattern. In the "
            "model they follow one another, so cases take longer."
        )
    if rare := [process.label(step) for step, one in process.behaviours.items() if one.count < _FEW]:
        notes.append(f"Seen fewer than {_FEW} times, so that their times and routes are rough: {listed(rare)}.")
    if any(one.delay for one in process.behaviours.values()):
        notes.append(
            "Time in which a case was not served though someone was free for it is a wait for the outside world: an "
            "ADVANCE, which more staff do not shorten. Work that is not in the log is hidden in it."
        )
        if process.resources.teams and (waits := process.waits_of_a_case()).resource < _HARDLY * waits.outside:
            notes[-1] += " Nearly all waiting is of that kind, so the model will show little effect of staff."
    return notes


def _load(process: Process, team: int) -> float:
    """Returns the share of a team's time on duty in which it works."""
    work, capacity = process.resources.work, process.resources.teams[team].capacity()
    work = work[work.team == team]
    on_duty = np.diff(open_until(capacity, process.log.spells)).sum()
    worked = open_until(capacity > 0, work.end.to_numpy()) - open_until(capacity > 0, work.start.to_numpy())
    return float(worked.sum() / max(on_duty, 1)) if len(work) >= 5 * _FEW and capacity.mean() > 0.1 else 0.0


def _of_staff(process: Process) -> list[str]:
    resources, names = process.resources, process.log.resources
    if not resources.teams:
        return [
            "The log names no resource, so the model has no queues: all waiting is a delay. Add a USE to study staff."
        ]
    notes = []
    if unserved := [
        process.label(step) for step, one in process.behaviours.items() if one.duration and step not in resources.pools
    ]:
        notes.append(f"These wait for no resource: {listed(unserved)}.")
    for task, later in resources.goes_before.items():
        notes.append(
            f'Staff who become free take "{process.label(task)}" before {listed([*map(process.label, later)])}.'
        )
    teams = resources.teams
    if roomy := [
        names[team.people[0]]
        for team in teams
        if len(team.people) == 1 < team.capacity().max() and not team.is_full_at_times
    ]:
        notes.append(
            f"The log does not show how much these can do at once, so they have the most that it saw: {listed(roomy)}."
        )
    fed = resources.pools[process.arrivals.backlog.task] if process.arrivals.backlog else ()
    if full := [names[team.people[0]] for at, team in enumerate(teams) if at not in fed and _load(process, at) > 0.95]:
        notes.append(
            f"These are hardly ever idle: {listed(full)}. The log shows what they got through, and not what was asked "
            "of them, so the model's queues may be far off, or grow without end."
        )
    if gone := sum(len(team.people) - len(team.hours) for team in teams if not team.takes_turns and not team.role):
        notes.append(f"People come and go. Teams are as in a full week, without {counted(gone, 'name')}.")
    if turns := [names[team.people[0]] + " and others" for team in teams if team.takes_turns]:
        notes.append(
            "These take turns by no weekly roster. Their staff is the most that were seen at work at once, as "
            f"numbered places for whoever is on duty: {listed(turns)}."
        )
    if several := [
        names[person] for team in teams if team.levels is None for person, n in team.at_once.items() if n > 1
    ]:
        notes.append(f"These do several things at once, none of which takes longer for it: {listed(several)}.")
    if late := [names[team.people[0]] + " and others" * (len(team.people) > 1) for team in teams if team.stays_late]:
        notes.append(f"No work was left overnight, so these stay 2 or 3 hours past their last start: {listed(late)}.")
    if any(not team.capacity().all() and not team.role for team in teams):
        lack = "Nobody works on public holidays" if resources.rest_on_holidays else "They have no holidays or leave"
        notes.append(f"Rosters are the hours in which work is begun, the same in each week. {lack}.")
    return notes


def _of_the_roster(process: Process) -> list[str]:
    if process.roster is None:
        return []
    resources, notes = process.resources, []
    roles = {team.role: at for at, team in enumerate(resources.teams) if team.role}
    if unused := [role for role in process.roster.levels if role not in roles]:
        notes.append(f"Nobody in the log is known to be of these roles, so the model lacks them: {listed(unused)}.")
    for role, at in roles.items():
        work = resources.work[(resources.work.team == at) & (resources.work.end > resources.work.start)]
        beyond = under_way(work, work.start) > process.roster.levels[role][slot_of(work.start.to_numpy())]
        if beyond.mean() > _OVERTIME:
            notes.append(
                f'{beyond.mean():.0%} of the work of "{role}" begins when the roster has nobody free for it. They do '
                "several things at once, or the log is of another roster, and the model's waits will be too long."
            )
    if process.roster.has_holidays and not process.log.holidays:
        notes.append("The roster's holiday shifts are not worked yet. Name your region, as in --holidays GB-ENG.")
    return notes
