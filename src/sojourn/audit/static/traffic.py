"""The work that steady arrivals bring to each resource, as far as the text tells it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sojourn.audit.findings import Finding
from sojourn.audit.static.outline import Name, Names, Outline, is_patient
from sojourn.audit.static.quantities import Quantities, Quantity, fixed
from sojourn.language.binding import Statement
from sojourn.resources.capacity import Capacity
from sojourn.resources.facility import Facility

_INSTANT_TOPICS = ("variables", "drawing", "measuring", "claims")
_GIVING = ("RELEASE", "LEAVE", "RELEASE.all")
_CALL_DEPTH = 8
_STEPS = 100_000


@dataclass(eq=False)
class Visit:
    """A stream of entities that take a resource. `time` is how long each holds it: at least, unless `is_whole`."""

    name: Name
    statement: Statement
    rate: float
    units: float
    is_poisson: bool
    time: Quantity
    # The visits that these entities have made before, whose departures their arrivals are.
    upstream: tuple[Visit, ...]
    is_whole: bool = True


@dataclass
class _Stream:
    """A rate of 0 stands for one that is not known."""

    rate: float
    is_poisson: bool
    held: list[Visit]
    upstream: tuple[Visit, ...] = ()


class Traffic:
    def __init__(self, outline: Outline, quantities: Quantities) -> None:
        self.outline = outline
        self.quantities = quantities
        self.visits: dict[Name, list[Visit]] = defaultdict(list)
        self.steps = 0
        for head in outline.live("GENERATE"):
            interval = quantities.of(head, head.nodes.get("interval"))
            batch = quantities.of(head, head.nodes["BATCH"]) if "BATCH" in head.nodes else fixed(1.0)
            if interval and batch and interval.mean > 0 and not {"limit", "ROWS"} & head.nodes.keys():
                is_poisson = interval.law == "exponential" and "BATCH" not in head.nodes
                self._follow(outline.sections[head], _Stream(batch.mean / interval.mean, is_poisson, []), 0)

    def _follow(self, body: list[Statement], stream: _Stream, depth: int) -> None:
        at = 0
        while at < len(body) and stream.rate > 0:
            self.steps += 1
            statement, end = body[at], at
            if self.steps > _STEPS or depth > _CALL_DEPTH:
                self._lose(stream)
            elif statement.spec.role == "opens":
                level = len(self.outline.nesting[statement])
                end = next(on for on in range(at + 1, len(body)) if len(self.outline.nesting[body[on]]) == level)
                self._construct(statement, body[at + 1 : end], stream, depth)
            else:
                self._block(statement, stream, depth)
            at = end + 1

    def _lose(self, stream: _Stream) -> None:
        self._blur(stream)
        stream.rate = 0.0

    def _blur(self, stream: _Stream) -> None:
        stream.is_poisson = False
        for visit in stream.held:
            visit.is_whole = False

    def _construct(self, opener: Statement, inside: list[Statement], stream: _Stream, depth: int) -> None:
        if all(
            one.spec.topic in _INSTANT_TOPICS or one.spec.role in ("opens", "continues", "closes") for one in inside
        ):
            if opener.spec.verb in ("WHILE", "REPEAT"):
                self._blur(stream)
            return
        own = [one for one in inside if one.spec.role == "continues" and self.outline.nesting[one][-1] is opener]
        chance = self.quantities.chance(opener) if opener.spec.verb == "IF" else None
        if chance is not None and not stream.held and all(one.spec.verb == "ELSE" for one in own):
            cut = inside.index(own[0]) if own else len(inside)
            arms = [
                _Stream(stream.rate * share, stream.is_poisson, [], stream.upstream) for share in (chance, 1 - chance)
            ]
            for arm, body in zip(arms, (inside[:cut], inside[cut + 1 :]), strict=True):
                self._follow(body, arm, depth + 1)
                if arm.held:
                    self._blur(arm)
            stream.upstream = tuple(dict.fromkeys(visit for arm in arms for visit in arm.upstream))
            stream.rate = sum(arm.rate for arm in arms)
            stream.is_poisson = all(arm.is_poisson for arm in arms if arm.rate)
        elif opener.spec.verb in ("WHILE", "REPEAT") or any(
            one.spec.role == "leaves" or one.spec.verb in ("CALL", "BATCH", "CANCEL") for one in inside
        ):
            self._lose(stream)
        else:
            self._blur(stream)
            if any(one.spec.verb in _GIVING for one in inside):
                stream.held = []

    def _block(self, statement: Statement, stream: _Stream, depth: int) -> None:
        outline, verb = self.outline, statement.spec.verb
        callees = outline.callees.get(outline.block_of[statement], []) if verb == "CALL" else []
        if len(callees) == 1:
            self._follow(outline.sections[outline.statement_of[callees[0]]][:-1], stream, depth + 1)
        elif statement.spec.role == "leaves" or verb in ("CALL", "BATCH", "CANCEL") or is_patient(statement):
            self._lose(stream)
        elif verb in ("SEIZE", "ENTER", "USE"):
            self._take(statement, stream)
        elif verb == "ADVANCE":
            self._delay(statement, stream)
        elif verb in _GIVING:
            self._give(statement, stream)
        elif statement.spec.topic not in _INSTANT_TOPICS and verb not in ("PRIORITY", "SPAWN", "TIMEOUT"):
            self._blur(stream)

    def _take(self, statement: Statement, stream: _Stream) -> None:
        node = statement.nodes.get("amount") or statement.nodes.get("UNITS")
        units = self.quantities.of(statement, node) if node else fixed(1.0)
        names = self.outline.subjects(statement)
        if stream.held or len(names) > 1 or units is None or not units.is_fixed:
            self._blur(stream)
        for name in names:
            amount = units.mean if units else 0.0
            visit = Visit(name, statement, stream.rate, amount, stream.is_poisson, fixed(0.0), stream.upstream)
            self.visits[name].append(visit)
            stream.held.append(visit)
        if statement.spec.verb == "USE":
            self._delay(statement, stream)
            self._give(statement, stream)

    def _delay(self, statement: Statement, stream: _Stream) -> None:
        time = self.quantities.duration(statement, "time")
        if time is None:
            self._blur(stream)
            return
        for visit in stream.held:
            visit.time = visit.time.plus(time)

    def _give(self, statement: Statement, stream: _Stream) -> None:
        names = self.outline.subjects(statement)
        given = [visit for visit in stream.held if not names or any(map(visit.name.may_be, names))]
        if "amount" in statement.nodes:
            self._blur(stream)
        stream.held = [visit for visit in stream.held if visit not in given]
        stream.upstream = tuple(given) or stream.upstream
        # Burke's theorem: what leaves a queue with Poisson arrivals and exponential service is Poisson too.
        stream.is_poisson &= all(visit.is_whole and visit.time.law == "exponential" for visit in given)

    def is_textbook(self, visit: Visit) -> bool:
        """Whether one Poisson stream is all that comes to the facility, and nothing disturbs it or those before it."""
        seen, pending = {visit}, [visit]
        while pending:
            visit = pending.pop()
            if not self._is_plain(visit):
                return False
            pending += [one for one in visit.upstream if one not in seen]
            seen.update(visit.upstream)
        return True

    def _is_plain(self, visit: Visit) -> bool:
        facility = self.outline.sim.components.get(visit.name.key)
        if not isinstance(facility, Facility) or facility.kind != "facility" or facility.queue.key is not None:
            return False
        is_stable = 0 < visit.rate * visit.time.mean < facility.capacity.value
        is_alone = visit.name in self._undisturbed and len(self.visits[visit.name]) == 1
        return is_stable and is_alone and visit.is_poisson and visit.is_whole and visit.units == 1

    @cached_property
    def _undisturbed(self) -> set[Name]:
        """The resources that a single block takes, with a single way to it, and that are always there."""
        outline = self.outline
        takers = outline.live("SEIZE", "USE")
        if outline.cancels or outline.live("INTERRUPT", "POOL", "NEWPOOL", "UNBATCH"):
            return set()
        calls = Counter(one for callees in outline.callees.values() for one in callees)
        launched = [one for found in outline.launches.values() for _, one in found]
        shared = outline.reach([*launched, *(one for one, count in calls.items() if count > 1)])
        uses = Counter(name for one in takers for name in outline.subjects(one))
        others = [name for one in takers if outline.block_of[one] in shared for name in outline.subjects(one)]
        others += [outline.name(one, one.nodes["CREW"]) for one in outline.live("FAILURE") if "CREW" in one.nodes]
        others += [name for name, count in uses.items() if count > 1 or name.start is not None]
        others += [name for one in takers if "PREEMPT" in one.nodes for name in outline.subjects(one)]
        disturbed = Names([*others, *outline.named_by("SCHEDULE", "CAPACITY", "FAILURE", "LOCK").all])
        return {name for name in uses if name not in disturbed}

    def overloads(self) -> Iterator[Finding]:
        outline = self.outline
        varying = outline.named_by("SCHEDULE", "CAPACITY")
        for name, visits in self.visits.items():
            resource = outline.sim.components.get(name.key)
            if not isinstance(resource, Capacity) or name in varying or outline.cancels:
                continue
            load, capacity = sum(one.rate * one.units * one.time.mean for one in visits), resource.capacity.value
            if load >= capacity * (1 - 1e-9) > 0:
                message = (
                    f"the load offered to {resource.name} is {load / capacity:.0%} of its capacity: "
                    f"work for {load:.3g}, with {capacity:g} to do it"
                )
                yield Finding("overload", "warning", visits[0].statement.span, message)
