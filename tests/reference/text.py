"""Writes a model's description in GPSS-Plus. After each step, a job notes the time and the outcome in `log`."""

from itertools import pairwise

from reference import batching, exchanging, selecting, setting_up
from reference.description import (
    PLACES,
    PLENTY,
    ROUND,
    Advance,
    AdvanceUntil,
    Batch,
    Cancel,
    Hold,
    Interrupt,
    Lock,
    Receive,
    Select,
    Send,
    SetCapacity,
    SetPriority,
    Transport,
    Unlock,
    every_step,
)


def write(model):
    """The model's text."""
    return "\n".join(_Writer(model).lines())


def _value(value):
    if isinstance(value, tuple):
        return f"[{','.join(map(_value, value))}]"
    return str(int(value) if isinstance(value, bool) else value)


def _options(**options):
    """The options in braces, without those that are None or False."""
    given = [f"{key}:{_value(value)}" for key, value in options.items() if value is not None and value is not False]
    return f" {{{', '.join(given)}}}" if given else ""


def _queueing(resource):
    order = {"PRIORITY": None, "KEY": "(P$key)", "KEYS": "([P$key%2,-P$key])"}.get(resource.order, resource.order)
    drop = None if resource.limit is None else resource.drop
    return {"ORDER": order, "OVERTAKE": resource.overtake, "QUEUE_LIMIT": resource.limit, "DROP": drop}


def _capacity(capacity):
    return "UNLIMITED" if capacity == PLENTY else capacity


def _hours(start, length):
    firsts = range(start % ROUND, 24, ROUND) if length else ()
    return tuple(f'"{first:02}:00-{(first + length) % 24:02}:00"' for first in firsts)


def _roster(roster):
    shifts = []
    for one in roster.shifts:
        hours, breaks = _hours(one.start, one.length), _hours(one.start + one.break_at, one.break_length) or None
        shifts.append(_options(hours=hours, staff=one.staff, breaks=breaks).strip())
    if roster.as_calendar:
        yield "CALENDAR" + _options(NAME=f"days_{roster.resource}", HOURS=hours, BREAKS=breaks)
    given = {"CALENDAR": f"days_{roster.resource}"} if roster.as_calendar else {"SHIFTS": tuple(shifts)}
    yield "SCHEDULE" + _options(RESOURCE=roster.resource, RULE=roster.rule, **given)


def _indented(lines):
    return [f"  {line}" for line in lines]


def _note(what, outcome="0"):
    return f'SAVEVALUE.push log,[P$job,AC1$,"{what}",{outcome}]'


class _Writer:
    def __init__(self, model):
        self.model = model
        self.storages = {one.name for one in model.facilities if one.storage}
        self.pools = {one.name for one in model.pools} | {one.name for one in model.fleets if not one.single}
        self.limited = {one.name for one in (*model.facilities, *model.pools, *model.fleets) if one.limit is not None}
        self.procedures = []
        # The Holds that are the waits of a SELECT, by id.
        self.cases = set()
        # The lines of each step that batches. They all stand in one procedure, which riders return from.
        self.batchings = []
        self.choices = {}

    def lines(self):
        model = self.model
        queues = (*model.facilities, *model.pools, *model.fleets, *model.channels)
        has_keys = model.setups or model.batchers or any(one.order in ("KEY", "KEYS") for one in queues)
        targets = {getattr(step, "job", None) for job in model.jobs for step in every_step(job.steps)}
        yield "INITIAL log,[]"
        yield from self.commands()
        for job in model.jobs:
            yield f"GENERATE 0,0,{job.at},1,{job.priority}"
            start = [f'ASSIGN job,"{job.name}"']
            start += [f"ASSIGN key,{job.key}"] if has_keys else []
            start += [f"SAVEVALUE {job.name},ID$"] if job.name in targets else []
            yield from _indented([*start, *self.steps(job.steps, ())])
            yield "ENDGENERATE"
        for number, body in enumerate(self.procedures):
            yield from [f"PROCEDURE arrived{number}", *_indented(body), "ENDPROCEDURE"]
        if self.batchings:
            yield "PROCEDURE batching,visit"
            for number, body in enumerate(self.batchings):
                yield from _indented([f"IF (P$visit == {number})", *_indented([*body, "EXITPROCEDURE"]), "ENDIF"])
            yield "ENDPROCEDURE"

    def commands(self):
        model = self.model
        if model.until is not None or model.rosters:
            yield "RUN" + _options(UNTIL=model.until, UNIT="hours" if model.rosters else None)
        for one in model.facilities:
            options = _options(
                NAME=one.name,
                CAPACITY=_capacity(one.capacity),
                SHARING=one.name == model.shared,
                ON_PREEMPT=one.restart and ("REDRAW" if one.redraw else "RESTART"),
                **_queueing(one),
            )
            yield ("STORAGE" if one.storage else "NODE" if one.is_node else "FACILITY") + options
        yield from ("CHANNEL" + _options(**exchanging.written(one)) for one in model.channels)
        yield from (f"BATCHER {{NAME:{one.name}}}" for one in model.batchers)
        for one in model.pools:
            yield "POOL" + _options(NAME=one.name, MEMBERS=one.members, RULE=one.rule, **_queueing(one))
        if model.fleets:
            paths = tuple((a, b, PLACES[b] - PLACES[a]) for a, b in pairwise(PLACES))
            yield "DISTANCES" + _options(PAIRS=paths, SYMMETRIC=True)
        for one in model.fleets:
            where = {"AT": one.at[0]} if one.single else {"AT": one.at, "RULE": one.rule}
            options = _options(NAME=one.name, **where, VELOCITY=1, HOME=one.home, DIVERT=one.divert, **_queueing(one))
            yield ("VEHICLE" if one.single else "FLEET") + options
        for one in model.schedules:
            steps = tuple((time, _capacity(capacity)) for time, capacity in one.steps)
            yield "SCHEDULE" + _options(RESOURCE=one.resource, STEPS=steps, RULE=one.rule, REPEAT=one.repeat)
        for one in model.rosters:
            yield from _roster(one)
        for one in model.setups:
            yield "SETUP" + _options(**setting_up.written(one))
        for one in model.failures:
            yield "FAILURE" + _options(
                RESOURCE=one.resource,
                AFTER=one.after,
                REPAIR=one.repair,
                CLOCK=one.clock,
                ALL=one.together,
                CREW=one.crew,
                PRIORITY=one.priority if one.crew else None,
                RULE=one.hand_over and "HAND_OVER",
            )

    def steps(self, steps, around):
        lines = []
        for step in steps:
            waits = step.body if isinstance(step, Select) else [step]
            lines += [self.choice(one) for one in waits if getattr(one, "others", None)]
            # A wait sets it only if its name could be that of a resource with a limit.
            lines += ["ASSIGN OK,1"] if getattr(step, "others", None) else []
            own = self.step(step, around)
            if any(isinstance(one, Batch) for one in waits):
                self.batchings.append(own)
                own = [f"CALL batching,{len(self.batchings) - 1}"]
            lines += own
        return lines

    def choice(self, step):
        """The line that chooses the resource of a Hold."""
        name = self.choices.setdefault(id(step), f"best{len(self.choices)}")
        return f"ASSIGN {name},BEST({_value((*step.resources, *step.others))},R$(ITEM$,QUEUE) + R$(ITEM$,OCCUPIED))"

    def step(self, step, around):
        """The lines of a step. `around` has the Holds that it stands in, the outermost first."""
        match step:
            case Advance():
                return [f"ADVANCE {setting_up.written_time(step)}{_options(PRIORITY=step.priority)}", _note("advanced")]
            case AdvanceUntil(time):
                return [f"IF (AC1$ < {time})", *_indented([f"ADVANCE {{UNTIL:{time}}}", _note("advanced")]), "ENDIF"]
            case Lock(resource):
                return [f"LOCK {resource}"]
            case Unlock(resource):
                return [f"UNLOCK {resource}"]
            case SetCapacity(resource, capacity, preempt):
                return [f"CAPACITY {resource},{capacity}" + _options(RULE=preempt and "PREEMPT")]
            case SetPriority(priority, None):
                return [f"PRIORITY {priority}"]
            case SetPriority(priority, job):
                return [f"IF (ALIVE(X${job}))", f"  PRIORITY {priority},X${job}", "ENDIF"]
            case Cancel(job):
                return [f"CANCEL X${job}"]
            case Interrupt(job, time, then):
                return [f"INTERRUPT X${job}" + _options(FOR=time, THEN=then), _note("interrupted", "P$OK")]
            case Hold(work=work) if work:
                terms = {"PRIORITY": step.priority, "PREEMPT": step.preempt, "PATIENCE": step.patience}
                use = f"USE {self.names(step)},{work}" + _options(UNITS=step.units, FINISH_IN_SHIFT=1, **terms)
                return [use, *self.if_granted(step, [_note("used")])]
            case Hold():
                return self.hold(step, around)
            case Send(channel, value, patience):
                return [f"SEND {channel},{value}{_options(PATIENCE=patience)}", *self.if_granted(step, [_note("sent")])]
            case Receive(channel, count, odd, patience):
                options = _options(WHERE=odd and "(ITEM$ % 2)", PATIENCE=patience)
                receive = f"RECEIVE {channel},got{f',{count}' if count else ''}{options}"
                return [receive, *self.if_granted(step, [_note("received", "P$got")])]
            case Batch():
                operands, options = batching.written(self.model.batchers[0], step)
                lines = [_note("led", "LENGTH(P$MEMBERS)"), *self.steps(step.body, ()), "UNBATCH", _note("unbatched")]
                return [f"BATCH {operands}{_options(**options)}", *self.if_granted(step, lines)]
            case Select():
                self.cases |= set(map(id, step.body))
                return selecting.written(step, lambda hold: self.step(hold, around), _note)
            case Transport():
                return self.transport(step)

    def hold(self, step, around):
        first = step.resources[0]
        options = _options(PRIORITY=step.priority, PREEMPT=step.preempt, PATIENCE=step.patience)
        take = f"{'ENTER' if first in self.storages else 'SEIZE'} {self.names(step)},{step.units}{options}"
        member = "P$MEMBER" if step.resources == (first,) and first in self.pools else "0"
        lines = [_note("took", self.names(step) if step.others else member)]
        if self.may_be_left_early(step):
            lines.append(f"ASSIGN holds_{first},1")
        if step.move_on and around:
            lines += self.give_back(around[-1])
        lines += self.steps(step.body, (*around, step))
        if step.part:
            lines += [f"{self.give_back(step)[0]},{step.part}", *self.step(Advance(2), around)]
        lines += self.give_back(step)
        return [take, *self.if_granted(step, lines)]

    def give_back(self, step):
        first = step.resources[0]
        line = f"{'LEAVE' if first in self.storages else 'RELEASE'} {self.names(step)}"
        if step.give:
            name = self.names(step)
            give = [f"GIVE {name},SLICE(WAITERS({name}),-1)[0]", _note("gave", "P$OK")]
            return [f"IF (R$({name},QUEUE) > 0)", *_indented(give), "ELSE", *_indented([line]), "ENDIF"]
        if self.may_be_left_early(step):
            return [f"IF (P$holds_{first})", *_indented([f"ASSIGN holds_{first},0", line]), "ENDIF"]
        return [line]

    def transport(self, step):
        procedure = None
        if step.body:
            self.procedures.append(self.steps(step.body, ()))
            procedure = f"arrived{len(self.procedures) - 1}"
        options = _options(
            FROM=step.start,
            LOAD=step.load or None,
            UNLOAD=step.unload or None,
            BEFORE_UNLOAD=procedure,
            PRIORITY=step.priority,
            PATIENCE=step.patience,
        )
        return [f"TRANSPORT {step.fleet},{step.to}{options}", *self.if_granted(step, [_note("carried")])]

    def if_granted(self, step, lines):
        if id(step) in self.cases:
            return lines
        names = step.resources if isinstance(step, Hold) else [getattr(step, "fleet", None)]
        # A name that is worked out could be that of any resource.
        names = self.limited if getattr(step, "others", None) else names
        if step.patience is None and self.limited.isdisjoint(names):
            return lines
        return ["IF (P$OK)", *_indented(lines), "ELSE", *_indented([_note("gave up")]), "ENDIF"]

    @staticmethod
    def may_be_left_early(step):
        return any(isinstance(inner, Hold) and inner.move_on for inner in step.body)

    def names(self, step):
        if step.others:
            return f"P${self.choices[id(step)]}"
        return _value(step.resources) if len(step.resources) > 1 else step.resources[0]
