"""Which column is the case, the activity, the resource and so on: by its name, or else by what it holds."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sojourn.errors import did_you_mean
from sojourn.files.errors import FileError, quoted
from sojourn.files.remarks import remark
from sojourn.logs.log import Array
from sojourn.logs.reading.table import Table, labels_of

# The headings of each role, without their filler words. Those of an earlier line are preferred.
_HEADINGS = {
    "case": (
        "case|case concept|trace|fall|caso|cas|dossier|process instance|instance",
        "visit|encounter|episode|attendance|admission|stay|ticket|incident|claim|application|request|order|work order"
        "|purchase order|job|call|lot|session|auftrag|vorgang|pedido|commande|заявка|заказ",
        "patient|customer|client|entity|item|part|kunde|paciente",
    ),
    "activity": (
        "activity|concept|aktivität|aktivitaet|actividad|activité|activite|attività|atividade|activiteit|операция",
        "task|step|process step|operation|action|event|stage|tätigkeit|schritt|arbeitsgang|tarea|tâche|étape|этап",
    ),
    "resource": (
        "resource|org resource|ressource|recurso|risorsa|originator|performer|performed by|исполнитель",
        "user|employee|staff|staff member|worker|operator|agent|person|done by|handled by|by|who|assignee|assigned to"
        "|clerk|server|technician|provider|clinician|doctor|nurse|bearbeiter|mitarbeiter|usuario|utilisateur|сотрудник",
        "machine|station|workstation|work center|work centre|maschine",
    ),
    "lifecycle": ("lifecycle transition|lifecycle|life cycle|transition",),
}
_FILLERS = {"id", "no", "nr", "num", "number", "name", "key", "ref", "code", "label", "nummer", "identifier"}
_TIME_FILLERS = {"time", "timestamp", "date", "datetime", "at", "on", "ts", "dt", "stamp", "zeit", "utc", "of"}
_MOMENTS = {
    "queued": "queued|enabled?|ready|requested|assign(ed)?|available",
    "start": "start(ed|s|zeit|datum|time|date)?|begin(n|s)?|began|begun|commenced?|from|in|inicio|début|debut|inizio"
    "|anfang|von|начало",
    "end": "end(e|ed|s|zeit|datum|time|date)?|complete[d]?|completion|finish(ed)?|stop(ped)?|done|to|until|out|fin|fine"
    "|fim|bis|конец|окончание",
}
TRANSITIONS = {
    **dict.fromkeys(("start", "started", "begin", "began"), "start"),
    **dict.fromkeys(("complete", "completed", "end", "ended", "finish", "finished", "stop", "done"), "end"),
    **dict.fromkeys(("ate_abort", "pi_abort", "abort"), "end"),
    **dict.fromkeys(("schedule", "scheduled", "queued"), "queued"),
}


def words_of(heading: str) -> list[str]:
    """Returns the words of a heading in lower case, as those of CaseID or case_id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def moment_named(heading: str) -> tuple[str | None, str]:
    """Returns whether a heading names the "queued", "start" or "end" of something, and the words for that thing."""
    words = [word for word in words_of(heading) if word not in _TIME_FILLERS]
    for word in reversed(words):
        for role, pattern in _MOMENTS.items():
            if re.fullmatch(pattern, word):
                return role, " ".join(other for other in words if other != word)
    return None, " ".join(words)


def names_a_resource(heading: str, step: str = "") -> bool:
    """Tells whether a heading says who did a step, as "Triage nurse" and "Doctor name" do; or any, if none is given."""
    words, own = words_of(heading), words_of(step)
    # "Treated by" says who did "Treatment".
    if len(own) == 1 and [word[:5] for word in words] == [own[0][:5], "by"]:
        return True
    rest = [word for word in words if word not in own and word not in _FILLERS]
    says_who = _rank("resource", " ".join(rest or own)) is not None or (not step and words[-1:] == ["by"])
    return set(own) <= set(words) and says_who


def are_headings_of_a_log(headings: Sequence[str]) -> bool:
    """Tells whether some columns are named as a case and an activity are."""
    return all(any(_rank(role, one) is not None for one in headings) for role in ("case", "activity"))


def column_named(table: Table, name: str) -> str:
    """Returns the column that a user means by a name."""
    columns: list[str] = list(table.frame.columns)
    found = next(
        (one for one in [name, *columns] if one in columns and one.casefold() == name.strip().casefold()), None
    )
    if found is None:
        hint = did_you_mean(name, columns, f"it has {listed(columns)}")
        raise FileError(f"{table.source}: no column is named {quoted(name)}; {hint}")
    return found


def listed(names: Sequence[str]) -> str:
    """Quotes the first few names."""
    return ", ".join(map(quoted, names[:12])) + ", ..." * (len(names) > 12)


def _rank(role: str, heading: str) -> int | None:
    words = words_of(heading)
    bare = " ".join(word for word in words if word not in _FILLERS)
    for rank, pattern in enumerate(_HEADINGS[role]):
        if re.fullmatch(f"(?:{pattern})(?:id|name|nr|nummer)?", bare):
            # Of "Activity" and "Activity ID", the first is the one to show. An event's id is no activity at all.
            is_id = role != "case" and words[-1] in ("id", "no", "nr", "number", "code")
            return None if is_id and bare == "event" else 2 * rank + is_id
    return None


def roles_by_name(table: Table, kinds: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """Returns the columns of the case, activity, resource and lifecycle, as far as they are given or named so."""
    roles = dict(given)
    for role in _HEADINGS:
        free = [name for name in kinds if name not in roles.values() and kinds[name] in ("text", "number")]
        ranks = {name: rank for name in free if (rank := _rank(role, name)) is not None}
        best = [name for name in ranks if ranks[name] == min(ranks.values())]
        if role in roles or not best:
            continue
        if len({labels_of(table.frame[name])[0].tobytes() for name in best}) > 1:
            raise FileError(f"{table.source}: the {role} may be any of {listed(best)}; name it with --{role}")
        roles[role] = min(best, key=lambda name: kinds[name] != "text")
    for name in kinds:
        if (
            "lifecycle" not in roles
            and kinds[name] == "text"
            and name not in (roles.get("case"), roles.get("resource"))
        ):
            values = pd.unique(table.frame[name].iloc[:2000])
            meant = [TRANSITIONS.get(str(value).casefold()) for value in values]
            if {"start", "end"} <= set(meant) and meant.count(None) <= 2 * (name not in roles.values()):
                roles = {role: one for role, one in roles.items() if one != name} | {"lifecycle": name}
    return roles


def roles_by_content(table: Table, roles: dict[str, str], free: list[str], times: Array) -> None:
    """Adds the case, the activity and the resource where the cells of the `free` columns leave no doubt."""
    if "case" in roles and "activity" in roles:
        return
    codes = {name: labels_of(table.frame[name])[0] for name in free}
    if "case" not in roles:
        # The rows of a case lie close together in time, and no other such group is as small.
        compact = [name for name in free if _is_compact(codes[name], times)]
        if not compact:
            return
        roles["case"] = max(compact, key=lambda name: codes[name].max())
        remark(f"{table.source}: took {quoted(roles['case'])} for the case; --case names another")
    cases = labels_of(table.frame[roles["case"]])[0]
    order = np.lexsort((times, cases))
    same = cases[order][1:] == cases[order][:-1]
    steps = {name: (column[order][:-1][same], column[order][1:][same]) for name, column in codes.items()}
    varying = [name for name, (a, b) in steps.items() if (a != b).sum() > 0.1 * len(a) and a.max() < len(times) / 10]
    if "activity" not in roles and varying:
        # The next activity follows from the last, far better than the next person does.
        doubts = sorted((_doubt_about_next(*steps[name]), name) for name in varying)
        if len(doubts) > 1 and doubts[0][0] > 0.7 * doubts[1][0]:
            raise FileError(f"{table.source}: the activity may be any of {listed(varying)}; name it with --activity")
        roles["activity"] = doubts[0][1]
        remark(f"{table.source}: took {quoted(roles['activity'])} for the activity; --activity names another")


def resource_by_content(table: Table, roles: dict[str, str], texts: list[str], starts: Array, ends: Array) -> None:
    """Adds the resource, if the values of just one column are hardly ever in two rows at once."""
    serial = []
    for name in texts:
        codes = labels_of(table.frame[name])[0]
        order = np.lexsort((starts, codes))
        order = order[(codes[order] >= 0) & (ends[order] > starts[order])]
        same = codes[order][1:] == codes[order][:-1]
        overlaps = (starts[order][1:] < ends[order][:-1])[same]
        if 1 < len(order) > 10 * codes.max() and overlaps.mean() < 0.25:
            serial.append(name)
    if len(serial) == 1:
        roles["resource"] = serial[0]
        remark(f"{table.source}: took {quoted(serial[0])} for the resource; --resource names another, or none")


def _is_compact(codes: Array, times: Array) -> bool:
    if not 4 <= codes.max() < 0.9 * len(codes) or (codes < 0).mean() > 0.1:
        return False
    groups = pd.Series(times).groupby(codes)
    spans = (groups.max() - groups.min())[groups.size() > 1]
    return bool(spans.median() < 0.2 * (np.nanmax(times) - np.nanmin(times)))


def _doubt_about_next(before: Array, after: Array) -> float:
    """Returns the entropy of a value, given the one before it. One that merely stays tells nothing of an order."""
    pairs = pd.DataFrame({"before": before, "after": after}).value_counts()
    given = pairs / pairs.groupby(level=0).transform("sum")
    return float(-(pairs * np.log(given)).sum() / pairs.sum() + 2 * (before == after).mean())
