"""An audit as plain data. The JSON is this tree, and the pages are drawn from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sojourn.audit.dossier.account import Account
from sojourn.audit.execution.verdicts import Evidence, Verdict
from sojourn.audit.findings import SEVERITIES, location, one_line
from sojourn.audit.static.survey import Survey
from sojourn.engine.block import Block
from sojourn.language.binding import Context, Statement
from sojourn.language.syntax import Text

if TYPE_CHECKING:
    from sojourn.audit.auditing import Audit

Tree = dict[str, Any]


def tree_of(audit: Audit) -> Tree:
    queues = audit.queues
    return {
        "model": audit.model.name,
        "dialect": audit.model.dialect,
        "unit": audit.unit,
        "seeds": [trial.seed for trial in audit.trials],
        "passed": audit.passed,
        "counts": {severity: audit.count(severity) for severity in SEVERITIES},
        "findings": [finding.plain() for finding in audit.findings],
        "claims": [_claim(verdict) for verdict in audit.verdicts],
        "failed_runs": [_evidence(evidence) for evidence in audit.crashes],
        "stories": list(_stories(audit, audit.survey)) if audit.survey else [],
        "account": list(_account(audit.survey, audit.unit)) if audit.survey else [],
        "flow": {"until": audit.flows.until, "sections": list(_flow(audit)) if audit.trials else []},
        "entities": [one._asdict() | {"balances": one.balances} for one in queues.censuses] if queues else [],
        "utilization": dict(queues.busiest) if queues else {},
        "littles_law": [law._asdict() for law in queues.little] if queues else [],
        "theory": [one._asdict() | {"measured": one.measured.plain()} for one in audit.stations],
    }


def _evidence(evidence: Evidence) -> Tree:
    seed, time, entity, diagnostic = evidence.incident
    path = [{"time": step.time, **location(step.span), "text": one_line(step.span)} for step in evidence.path]
    said = {"message": diagnostic.message, "notes": list(diagnostic.notes)}
    return {"seed": seed, "time": time, "entity": entity, **said, "path": path, "command": evidence.command}


def _claim(verdict: Verdict) -> Tree:
    claim, margin = verdict.claim, verdict.judgement and verdict.judgement.margin
    return {
        "verb": claim.verb,
        **location(claim.span),
        "text": claim.wording,
        "status": verdict.status,
        "checks": verdict.checks,
        "grounds": verdict.grounds,
        "margin": margin.plain() if margin else None,
        "failure": _evidence(verdict.evidence) if verdict.evidence else None,
    }


def _block(audit: Audit, block: Block) -> Tree:
    flows = audit.flows
    did = {"entries": flows.entries[block.identity], "mean_time": flows.mean_time(block.identity)}
    return location(block.span) | {"verb": block.verb, "text": one_line(block.span) or block.name} | did


def _stories(audit: Audit, survey: Survey) -> Iterator[Tree]:
    """A story reaches to the next one, or to the end of the first section that it comes to."""
    outline = survey.outline
    stories: list[tuple[Statement, list[Statement]]] = []
    current: dict[Context, list[Statement]] = {}
    for statement in outline.program.statements:
        covered = current.get(statement.context)
        if statement.spec.verb == "STORY":
            stories.append((statement, []))
            current[statement.context] = stories[-1][1]
        elif covered is not None and statement in outline.sections and any(one.spec.is_block for one in covered):
            del current[statement.context]
        elif covered is not None:
            covered.append(statement)
    for story, covered in stories:
        text, spans = story.nodes["text"], {one.span for one in covered}
        blocks = [outline.block_of[one] for one in covered if one in outline.block_of and one.spec.role != "procedure"]
        prefix = story.context.prefix
        own = [one for one in audit.verdicts if one.claim.span in spans and one.claim.name.startswith(prefix)]
        yield location(story.span) | {
            "context": story.context.name,
            "text": text.value if isinstance(text, Text) else "",
            "blocks": [_block(audit, block) for block in blocks],
            "claims": [
                {"line": location(one.claim.span)["line"], "text": one.claim.wording, "status": one.status}
                for one in own
            ],
        }


def _account(survey: Survey, unit: str | None) -> Iterator[Tree]:
    account = Account(survey, unit)
    for head in survey.outline.sections:
        steps = [
            {"line": one.statement.span.line, "depth": one.depth, "text": one.text} for one in account.sentences(head)
        ]
        yield location(head.span) | {"text": account.heading(head), "steps": steps}


def _sections(audit: Audit) -> Iterator[tuple[str, Sequence[tuple[Block, int]]]]:
    """Each with a title, and its blocks with how deeply they are nested."""
    if audit.survey is None:
        blocks = audit.trials[0].blocks
        starts = [at for at, block in enumerate(blocks) if block.is_origin or at == 0]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            yield blocks[start].name or one_line(blocks[start].span), [(block, 0) for block in blocks[start:end]]
        return
    outline = audit.survey.outline
    for head, body in outline.sections.items():
        members = [one for one in ([head, *body] if head.spec.role == "source" else body) if one in outline.block_of]
        title = outline.block_of[head].name or f"line {head.span.line}"
        yield f"{head.spec.verb} {title}", [(outline.block_of[one], len(outline.nesting[one])) for one in members]


def _flow(audit: Audit) -> Iterator[Tree]:
    onward: dict[str, dict[str, int]] = {}
    for (origin, target), count in audit.flows.moves.items():
        onward.setdefault(origin, {})[target] = count
    outline = audit.survey.outline if audit.survey else None
    for title, members in _sections(audit):
        number = {block.identity: at for at, (block, _) in enumerate(members)}
        links = []
        for at, (block, _) in enumerate(members):
            ways = outline.following[block] if outline else block.successors()
            counts = {way.identity: 0 for way in ways} | onward.get(block.identity, {})
            if len(ways) == 1:
                # A call comes back by way of its procedure.
                counts[ways[0].identity] = counts[ways[0].identity] or audit.flows.left[block.identity]
            links += [{"from": at, "to": number[to], "count": count} for to, count in counts.items() if to in number]
        blocks = [_block(audit, block) | {"depth": depth} for block, depth in members]
        yield {"title": title, "blocks": blocks, "links": links}
