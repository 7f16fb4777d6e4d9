"""The short form of a dossier, for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console

from sojourn.audit.dossier.pages import Tree, basis, conclusion, theory_grids
from sojourn.audit.findings import Finding
from sojourn.results.layout import ROWS_SHOWN
from sojourn.results.terminal import plain, print_grid

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan", "held": "green", "failed": "red"}


def print_audit(console: Console, data: Tree, findings: Sequence[Finding]) -> None:
    console.print(plain(f"Audit of {data['model']}", "bold"), plain(basis(data)), sep="\n", soft_wrap=True)
    for finding in findings[:ROWS_SHOWN]:
        diagnostic = finding.diagnostic()
        text = plain("\n" + str(diagnostic).replace(f"{diagnostic.severity}:", f"{finding.severity}:", 1))
        text.highlight_words([f"{finding.severity}:"], _STYLES[finding.severity])
        console.print(text, soft_wrap=True)
    if len(findings) > ROWS_SHOWN:
        console.print(plain(f"and {len(findings) - ROWS_SHOWN:,} more; --json has them all", "dim"))
    if data["claims"]:
        console.print(plain("\nClaims", "bold cyan"))
    for claim in data["claims"]:
        status = plain(f"{claim['status']:<9}", _STYLES.get(claim["status"], "yellow"))
        console.print(status, plain(f"line {claim['line']}: {claim['text']}"), soft_wrap=True)
        console.print(plain(f"{'':10}{claim['grounds']}", "dim"), soft_wrap=True)
    for grid in theory_grids(data):
        print_grid(console, grid)
    console.print(plain(f"\n{conclusion(data)}", "bold green" if data["passed"] else "bold red"))
