"""Figures and targets in words, for readers who have not seen the model."""

from __future__ import annotations

import re

from sojourn.kernel.values import number_text

_NAME = r"(?:resources\.|tables\.)?(?P<name>\w+)(?:\.by\.(?P<kind>(?:[^*/+<>=().]|\.\d)+?|\*))?\."
_SHARES = {"median": "Half", "p75": "75%", "p90": "90%", "p95": "95%", "p99": "99%", "max": "All"}
_QUANTILE = f"(?P<share>{'|'.join(_SHARES)})"
# What a figure is called, the sentence that limits it, and whether that limit is a time, a share or a number.
_PHRASES = [
    (r"costs\.total", "Total cost", "The total cost is {bound}", "number"),
    (_NAME + "mean_wait", "Mean wait for {name}", "The mean wait for {name} is {bound}", "time"),
    (_NAME + _QUANTILE + "_wait", "Wait for {name} ({share})", "{share} wait {bound} for {name}", "time"),
    (_NAME + "mean_queue", "Mean queue for {name}", "The mean queue for {name} is {bound}", "number"),
    (_NAME + "share_waited", "Share who wait for {name}", "{bound} have to wait for {name}", "share"),
    (_NAME + "utilization", "Busy share of {name}", "Work takes up {bound} of the time of {name}", "share"),
    (_NAME + "gave_up", "Give up on {name}", "{bound} give up waiting for {name}", "number"),
    (_NAME + r"gave_up ?/ ?stay\.count", "Share who give up on {name}", "{bound} give up waiting for {name}", "share"),
    (r"(?=(?:tables\.)?stay\.)" + _NAME + "mean", "Mean stay", "The mean stay is {bound}", "time"),
    (r"(?=(?:tables\.)?stay\.)" + _NAME + _QUANTILE, "Stay ({share})", "{share} stay {bound}", "time"),
]
_BOUNDS = {"<=": "at most", "<": "under", ">=": "at least", ">": "over"}


def _phrase(formula: str) -> tuple[str, str, str, dict[str, str]] | None:
    """Returns the entry for a formula, with its class worked in, and the words that go into it."""
    worst = re.fullmatch(r"worst\((.*)\)", formula)
    for pattern, label, sentence, measure in _PHRASES:
        found = re.fullmatch(pattern, worst[1] if worst else formula)
        if not found or ((kind := found.groupdict().get("kind")) == "*") != bool(worst):
            continue
        words = {key: _SHARES[text] if key == "share" else text for key, text in found.groupdict("").items()}
        words["name"] = words.get("name", "").replace("_", " ")
        if worst:
            return f"{label}, worst class", f"{sentence}, in every class", measure, words
        return label + ", class {kind}" * bool(kind), sentence + ", in class {kind}" * bool(kind), measure, words
    return None


def figure_words(formula: str) -> str:
    """Returns what a reader would call a figure, or the formula itself if it is no common one."""
    found = _phrase(formula)
    return found[0].format(**found[3]) if found else formula


def measure_of(formula: str) -> str:
    """Returns whether a figure is known to be a "time" or a "share" of something, or is just a "number"."""
    found = _phrase(formula)
    return found[2] if found else "number"


def with_unit(number: str, unit: str | None) -> str:
    """Puts the unit of time, if there is one, after a number."""
    return f"{number} {unit.removesuffix('s')}{'s' * (number != '1')}" if unit else number


def target_words(constraint: str, unit: str | None) -> str:
    """Returns a sentence for a common figure with a number as its limit, and any other constraint as it is written."""
    parts = re.fullmatch(r"(.+?) *([<>]=?) *(\d+\.?\d*)", constraint)
    found = parts and _phrase(parts[1])
    if not parts or not found:
        return constraint
    _, sentence, measure, words = found
    limit = f"{100 * float(parts[3]):.10g}%" if measure == "share" else number_text(float(parts[3]))
    limit = with_unit(limit, unit) if measure == "time" else limit
    text = sentence.format(bound=f"{_BOUNDS[parts[2]]} {limit}", **words)
    return text[0].upper() + text[1:]
