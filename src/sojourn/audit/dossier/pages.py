"""The dossier's sections, from the audit's tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Literal

from sojourn.audit.dossier.diagram import flow_chart
from sojourn.results.html import Code, Heading, Notice, Page, Part, Section, Tile
from sojourn.results.layout import ROWS_SHOWN, Grid, figure_text

Tree = Mapping[str, Any]

_SECTIONS_SHOWN = 40
_TONES: dict[str, Literal["note", "good", "warning", "bad"]] = {"error": "bad", "warning": "warning", "note": "note"}
_TONES |= {"held": "good", "failed": "bad", "undecided": "warning", "never exercised": "warning"}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def conclusion(data: Tree) -> str:
    counts = ", ".join(_counted(data["counts"][one], one) for one in ("error", "warning"))
    return f"{'Passed' if data['passed'] else 'Failed'}: {counts}."


def basis(data: Tree) -> str:
    seeds = data["seeds"]
    if not seeds:
        return "From the model's text alone."
    return f"From {_counted(len(seeds), 'run')}, with " + (
        f"the seeds {seeds[0]} to {seeds[-1]}." if len(seeds) > 1 else f"the seed {seeds[0]}."
    )


def dossier_page(data: Tree, draw: Callable[[Tree], Part] = flow_chart) -> Page:
    sections = [
        Section("", list(_headlines(data))),
        Section("Findings", list(_findings(data))),
        Section("Claims", [*claim_grids(data), *_failures(data)]),
        Section("The story", list(_stories(data))),
        Section("What the model does", list(_account(data))),
        Section("Flow", list(_flow(data, draw))),
        Section("Checks", [*theory_grids(data), *_balances(data)]),
    ]
    return Page(PurePath(data["model"]).name, [basis(data)], sections, "Audit")


def _where(data: Tree, place: Tree) -> str:
    line, file = place["line"] or "–", PurePath(place.get("file") or data["model"]).name
    return str(line) if file == PurePath(data["model"]).name else f"{file}:{line}"


def _grid(title: str, headings: list[str], rows: list[list[str]], texts: tuple[int, ...] = (0,)) -> Iterator[Grid]:
    if rows:
        yield Grid(title, headings, rows[:ROWS_SHOWN], texts, max(0, len(rows) - ROWS_SHOWN))


def _limited(items: Sequence[Tree], parts: Callable[[Tree], Iterator[Part]], most: int) -> Iterator[Part]:
    for item in items[:most]:
        yield from parts(item)
    if len(items) > most:
        yield f"And {len(items) - most:,} more; --json has them all."


def _headlines(data: Tree) -> Iterator[Part]:
    yield Notice(conclusion(data), "good" if data["passed"] else "bad")
    for severity, count in data["counts"].items():
        yield Tile(f"{severity.capitalize()}s", f"{count:,}")
    if claims := data["claims"]:
        yield Tile("Claims held", f"{sum(one['status'] == 'held' for one in claims)} of {len(claims)}")
    for name, share in list(data["utilization"].items())[:1]:
        yield Tile("Highest utilisation", f"{share:.1%}", name)


def _findings(data: Tree) -> Iterator[Part]:
    def notice(one: Tree) -> Iterator[Part]:
        where = f", line {_where(data, one)}" if one["line"] else ""
        lines = [f"{one['severity'].capitalize()} {one['code']}{where}: {one['message']}", *one["notes"]]
        yield Notice("\n".join([*lines, f"Help: {one['mend']}"]), _TONES[one["severity"]])

    yield from _limited(data["findings"], notice, ROWS_SHOWN) if data["findings"] else ["None."]


def claim_grids(data: Tree) -> Iterator[Grid]:
    rows = [[_where(data, one), one["verb"], one["text"], one["status"], one["grounds"]] for one in data["claims"]]
    yield from _grid("Claims", ["Line", "Kind", "Claim", "Verdict", "Grounds"], rows, (1, 2, 3, 4))


def _failures(data: Tree) -> Iterator[Part]:
    for failure in [*(one["failure"] for one in data["claims"] if one["failure"]), *data["failed_runs"]]:
        rows = [[f"{step['time']:.10g}", _where(data, step), step["text"]] for step in failure["path"]]
        if rows:
            title = f"Entity {failure['entity']} with seed {failure['seed']}: {failure['message']}"
            yield from _grid(title, ["Time", "Line", "Block"], rows, (2,))
            yield Code(failure["command"])


def _followed(data: Tree) -> str:
    return f"Counts and times are of the run with seed {data['seeds'][0]}, from 0 to {data['flow']['until']:,.6g}."


def _stories(data: Tree) -> Iterator[Part]:
    def told(story: Tree) -> Iterator[Part]:
        yield Heading(f"{story['context']}: {story['text']}" if story["context"] else story["text"])
        rows = [
            [_where(data, one), one["text"], f"{one['entries']:,}", figure_text(one["mean_time"] or None)]
            for one in story["blocks"]
        ]
        columns = 4 if data["seeds"] else 2
        yield from _grid("", ["Line", "Block", "Entries", "Mean time"][:columns], [row[:columns] for row in rows], (1,))
        for claim in story["claims"]:
            yield Notice(f"{claim['status'].capitalize()}: {claim['text']}", _TONES[claim["status"]])

    if data["stories"] and data["seeds"]:
        yield _followed(data)
    yield from _limited(data["stories"], told, _SECTIONS_SHOWN)


def _account(data: Tree) -> Iterator[Part]:
    def told(section: Tree) -> Iterator[Part]:
        yield section["text"]
        steps = section["steps"]
        yield Code(
            "\n".join(f"{one['line']:>5}  {'    ' * one['depth']}{one['text']}" for one in steps) or "does nothing"
        )

    yield from _limited(data["account"], told, _SECTIONS_SHOWN)


def _flow(data: Tree, draw: Callable[[Tree], Part]) -> Iterator[Part]:
    if sections := data["flow"]["sections"]:
        yield f"Beside each block: how many entered it, and their mean time there. {_followed(data)}"
        yield from _limited(sections, lambda section: iter([draw(section)]), _SECTIONS_SHOWN)


def theory_grids(data: Tree) -> Iterator[Grid]:
    rows = [
        [
            one["name"],
            one["queue"],
            {"utilization": "utilisation", "mean_wait": "mean wait"}[one["figure"]],
            ("" if one["is_exact"] else "about ") + figure_text(one["theory"]),
            figure_text(one["measured"]["mean"]),
            figure_text(one["measured"]["half_width"]),
        ]
        for one in data["theory"]
    ]
    headings = ["Name", "Queue", "Figure", "In the long run", "Measured", "± (95%)"]
    yield from _grid("Textbook queues", headings, rows, (0, 1, 2))


def _balances(data: Tree) -> Iterator[Grid]:
    keys = ("rate", "wait", "predicted", "queue")
    rows = [[law["name"], *(figure_text(law[key]) for key in keys)] for law in data["littles_law"]]
    yield from _grid("Little's law", ["Name", "Rate", "Mean wait", "Rate × wait", "Mean queue"], rows)
    counts = ("at_start", "arrived", "ended", "inside")
    rows = [
        [str(one["seed"]), *(f"{one[key]:,}" for key in counts), "yes" if one["balances"] else "no"]
        for one in data["entities"]
    ]
    headings = ["Seed", "Inside at the start", "Arrived", "Ended", "Inside at the end", "Balances"]
    yield from _grid("Conservation of entities", headings, rows)
