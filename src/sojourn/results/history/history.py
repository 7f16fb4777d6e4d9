"""What a run with `charts=True` gives beyond its averages."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from sojourn.results.history.schedule import Schedule
    from sojourn.results.history.story import Story

# Seven days from Monday, of 24 hours each. An hour with nothing to measure is None.
ByHour: TypeAlias = list[list[float | None]]


class Share(NamedTuple):
    """The shares of the time in which a resource was the only bottleneck, and one of several."""

    sole: float
    shifting: float

    @property
    def total(self) -> float:
        """The share of the time in which it was a bottleneck."""
        return self.sole + self.shifting


class Station(NamedTuple):
    """An activity at a resource, or a named delay at none, with its requests and the mean wait of those granted."""

    activity: str
    resource: str | None
    requests: int
    mean_wait: float | None


class Link(NamedTuple):
    """How often entities went from one station to another. None is their start, or their end."""

    origin: Station | None
    target: Station | None
    volume: int


@dataclass(frozen=True)
class History:
    """Who waited, when and why.

    Attributes:
        since: The time from which the figures count: the end of the warm-up, or that of a snapshot.
        until: The time up to which they count.
        bottleneck: The shares of each resource that was ever the bottleneck, the highest first.
        wait_by_hour: Each resource's mean wait, by the weekday and hour in which the wait began.
        utilization_by_hour: Each resource's utilisation, by weekday and hour.
        stations: The boxes of the flow map.
        links: Its arrows.
        schedule: What the Gantt chart and the stories are made from.
    """

    since: float
    until: float
    bottleneck: dict[str, Share]
    wait_by_hour: dict[str, ByHour] = field(repr=False)
    utilization_by_hour: dict[str, ByHour] = field(repr=False)
    stations: list[Station] = field(repr=False)
    links: list[Link] = field(repr=False)
    schedule: Schedule = field(repr=False)

    def story(self, case: object) -> Story:
        """Returns a case's steps, with who held each resource while it waited. `print` tells it in words.

        Args:
            case: The entity's parameter `case`, or else its id.

        Raises:
            KeyError: If the part of the run that the Gantt chart shows has no such case.
        """
        from sojourn.results.history.story import story_of

        return story_of(self.schedule, case)

    def _repr_html_(self) -> str:
        from sojourn.results.html import Page, Section
        from sojourn.results.html.constraints import bottleneck
        from sojourn.results.html.flow_map import flow_map

        title = f"From {self.schedule.when(self.since)} to {self.schedule.when(self.until)}"
        lead = "It has bottleneck, wait_by_hour, utilization_by_hour, stations, links, schedule and story(case)."
        parts = [*bottleneck(self), *flow_map(self, self.schedule.unit)]
        return Page(title, [lead], [Section("", parts)], "History").fragment()
