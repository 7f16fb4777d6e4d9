"""The report that sets a model and a log side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sojourn.errors import counted
from sojourn.logs.log import HOUR, Frame
from sojourn.logs.validation.causes import Difference, value_text
from sojourn.logs.validation.comparison import AT_WORK, SHARES
from sojourn.results.html import Heading, Notice, Part, Section, charts
from sojourn.results.html.frame import Chart
from sojourn.results.layout import Grid

_DIFFERENCES, _ROWS, _CHARTS = (5, 25), (12, 200), 6
_OVERALL = {"arrivals": "Cases", "time in system": "Mean time in system", "longest times in system": "90th percentile"}
_TOPICS = {
    **dict.fromkeys(("arrivals", "arrivals by hour", "arrivals by weekday"), "arrivals"),
    **dict.fromkeys(("duration", "longest durations"), "durations"),
    **dict.fromkeys((AT_WORK, "starts by hour", "starts by weekday"), "when work is done"),
    **dict.fromkeys(("delay", "wait", "wait by hour"), "waits"),
    **dict.fromkeys(("time in system", "longest times in system", "time in system by hour"), "times in the system"),
    "route": "routes",
    "volume": "counts",
    "giving up": "giving up",
}


def sections(figures: Frame, differences: Sequence[Difference], p_value: float, for_terminal: bool) -> list[Section]:
    """Returns the verdict, and then the figures from the whole down to the hour."""

    def grid(title: str, kind: str, by: str) -> list[Part]:
        return _grid(title, figures[(figures.kind == kind) & (figures.by == by)], for_terminal)

    # A facility with no NAME on its requests is an activity too, and would be listed twice.
    is_twice = (figures.by == "resource") & figures.duplicated(["kind", "subject", "detail", "log", "model"])
    is_unused = (figures.kind == "route") & (figures[["log", "model"]].max(axis=1) < 5e-4) & ~figures.differs
    figures = figures[~is_twice & ~is_unused]
    overall = figures[figures.kind.isin(_OVERALL)]
    found = [
        Section("Verdict", _verdict(figures, differences, p_value, for_terminal)),
        Section("Overall", _grid("Overall", overall.assign(subject=overall.kind.map(_OVERALL)), for_terminal)),
        Section("Routes", grid("Routes", "route", "activity")),
    ]
    for by in ("activity", "resource"):
        kinds = {"volume": "Count", "duration": "Mean duration", "wait": "Mean wait", "giving up": "Giving up"}
        found.append(
            Section(f"By {by}", [part for kind, name in kinds.items() for part in grid(f"{name} by {by}", kind, by)])
        )
    return [*found, Section("By hour", [] if for_terminal else _charts(figures))]


def _verdict(figures: Frame, differences: Sequence[Difference], p_value: float, for_terminal: bool) -> list[Part]:
    if not differences:
        text = f"The model passes: the log differs from it no more than its own replications do (p = {p_value:.2f})."
        return [Notice(text, "good")]
    parts: list[Part] = [Notice(f"The model differs from the log in {counted(len(differences), 'place')}.", "bad")]
    kinds = Counter(_TOPICS[one.kind] for one in differences)
    parts.append(f"By kind: {', '.join(f'{topic} ({count})' for topic, count in kinds.items())}.")
    differing = {_TOPICS[kind] for kind in figures.kind[figures.differs]}
    if alike := [one for one in dict.fromkeys(figures.kind.map(_TOPICS)) if one not in differing]:
        parts.append(f"No difference was found in {', '.join(alike)}.")
    shown = differences[: _DIFFERENCES[not for_terminal]]
    parts.append(Heading("Where they differ most, with causes before their effects"))
    for place, one in enumerate(shown, 1):
        parts.append(f"{place}. {one.text} Look at {one.points_to}{f' (line {one.line})' if one.line else ''}.")
    if len(shown) < len(differences):
        parts.append(f"And {len(differences) - len(shown)} more; --json has them all.")
    return parts


def _grid(title: str, rows: Frame, for_terminal: bool) -> list[Part]:
    most = _ROWS[not for_terminal]
    shown = rows.sort_values("score", ascending=False)[:most].sort_index() if len(rows) > most else rows
    cells = [
        [
            f"{row.subject} > {row.detail}" if row.kind == "route" else row.subject,
            *(value_text(row.kind, value) for value in (row.log, row.model)),
            f"{value_text(row.kind, row.low)} to {value_text(row.kind, row.high)}",
            "differs" * row.differs,
        ]
        for row in shown.itertuples()
    ]
    return (
        [Grid(title, ["", "Log", "Model", "Replications", ""], cells, (0, 4), len(rows) - len(shown))] if cells else []
    )


def _charts(figures: Frame) -> list[Part]:
    parts: list[Part] = []
    hourly = figures[figures.kind.str.endswith("by hour")]
    for kind, rows in hourly.groupby("kind", sort=False):
        rows = rows.drop_duplicates(["subject", "detail"])
        worst = rows.groupby("subject").score.max().sort_values(ascending=False).index[:_CHARTS]
        parts += [_chart(kind, subject, rows[rows.subject == subject].sort_values("detail")) for subject in worst]
    return parts


def _chart(kind: str, subject: str, rows: Frame) -> Chart:
    scale, unit = (100.0, "%") if kind in SHARES else (1.0, "") if kind == AT_WORK else (1 / 60, "minutes")
    if unit == "minutes" and rows.high.max() > 5 * HOUR:
        scale, unit = 1 / HOUR, "hours"
    hours = rows.detail.tolist()
    log, model, low, high = ((rows[key] * scale).tolist() for key in ("log", "model", "low", "high"))
    lines = [charts.Line("Model", hours, model, low=low, high=high), charts.Line("Log", hours, log)]
    return charts.series(
        f"{kind.capitalize()}{f': {subject}' * bool(subject)}", lines, x_label="Hour of the day", y_label=unit
    )
