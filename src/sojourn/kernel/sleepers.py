"""What waits for a savevalue, or for one item of it, to change."""

from __future__ import annotations

from typing import Final, final

from sojourn.kernel.values import as_name, fold


class Sleeper:
    """Something that needs no attention until a value that it has read changes."""

    def __init__(self) -> None:
        self.watches: list[Watch] = []

    def wake(self) -> None:
        """Ends its sleep. Subclasses add what is then to be done."""
        for watch in self.watches:
            watch.forget(self)
        self.watches.clear()


@final
class Watch:
    """Those who have read one value whole, and under each key, those who have read a part of it."""

    def __init__(self, above: Watch | None, key: str) -> None:
        self.above: Final = above
        self.key: Final = key
        self.sleepers: Final[dict[Sleeper, None]] = {}
        self.below: Final[dict[str, Watch]] = {}

    def add(self, sleeper: Sleeper, path: list[object]) -> None:
        """Has a sleeper woken when the part at a path of keys changes."""
        watch = self
        for step in path:
            key = fold(as_name(step))
            if key not in watch.below:
                watch.below[key] = Watch(watch, key)
            watch = watch.below[key]
        if sleeper not in watch.sleepers:
            watch.sleepers[sleeper] = None
            sleeper.watches.append(watch)

    def forget(self, sleeper: Sleeper) -> None:
        """Undoes `add`."""
        del self.sleepers[sleeper]
        watch = self
        while watch.above is not None and len(watch.sleepers) + len(watch.below) == 0:
            del watch.above.below[watch.key]
            watch = watch.above

    def changed(self, path: list[object]) -> None:
        """Wakes those who have read the part at a path, anything within it, or anything that holds it."""
        woken: list[Sleeper] = []
        reached = [self]
        for step in path:
            woken += list(reached[0].sleepers)
            key = fold(as_name(step))
            if key not in reached[0].below:
                reached.clear()
                break
            reached[0] = reached[0].below[key]
        while len(reached) > 0:
            watch = reached.pop()
            woken += list(watch.sleepers)
            reached += list(watch.below.values())
        for sleeper in woken:
            sleeper.wake()
