"""The dossier as Markdown, with its flow in Mermaid. A model's words stay words: they make no links, tags or cells."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sojourn.audit.dossier.diagram import BLOCKS_DRAWN, measured
from sojourn.audit.dossier.pages import Tree, dossier_page
from sojourn.errors import printable
from sojourn.results.html import Code, Heading, Notice, Part, Tile
from sojourn.results.layout import Grid


class _Mermaid(Code):
    pass


def _inert(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$#~@!]|:(?=/)|(?<=www)\.|^[-+=]", r"\\\g<0>", " ".join(text.split()))


def _mermaid(section: Tree) -> Part:
    def label(text: str) -> str:
        return re.sub(r"[^\w ,.()=×+/-]", lambda match: f"#{ord(match[0])};", text)

    blocks = section["blocks"][:BLOCKS_DRAWN]
    lines = ["flowchart TD", f'  subgraph section ["{label(section["title"])}"]']
    lines += [f'    b{at}["{label(one["text"][:60])}<br>{measured(one)}"]' for at, one in enumerate(blocks)]
    for link in section["links"]:
        if max(link["from"], link["to"]) < len(blocks):
            lines.append(f"    b{link['from']} {'-->' if link['count'] else '-.->'}|{link['count']}| b{link['to']}")
    return _Mermaid("\n".join([*lines, "  end"]))


def _paragraphs(part: Part) -> Iterator[str]:
    if isinstance(part, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", part.text))])
        yield f"{fence}{'mermaid' if isinstance(part, _Mermaid) else 'text'}\n{part.text}\n{fence}"
    elif isinstance(part, Grid):
        yield from [f"**{_inert(part.title)}**"] if part.title else []
        rows = ["| " + " | ".join(map(_inert, row)) + " |" for row in (part.headings, *part.rows)]
        rule = "".join("|---" if at in part.text_columns else "|--:" for at in range(len(part.headings)))
        yield "\n".join([rows[0], f"{rule}|", *rows[1:]])
        yield from [f"And {part.omitted:,} more."] if part.omitted else []
    elif isinstance(part, Heading):
        yield f"### {_inert(part.text)}"
    elif isinstance(part, Notice):
        yield "\\\n".join(f"> {_inert(line)}" for line in part.text.split("\n"))
    elif isinstance(part, Tile):
        yield f"- {part.label}: {_inert(f'{part.value} {part.note}')}"
    elif isinstance(part, str):
        yield _inert(part)


def dossier_markdown(data: Tree) -> str:
    page = dossier_page(data, _mermaid)
    paragraphs = [f"# Audit of {_inert(page.title)}", *map(_inert, page.lead)]
    for section in page.sections:
        if section.title and section.parts:
            paragraphs.append(f"## {section.title}")
        paragraphs += [text for part in section.parts for text in _paragraphs(part)]
    return printable("\n\n".join(paragraphs)).encode("utf-8", "replace").decode("utf-8") + "\n"
